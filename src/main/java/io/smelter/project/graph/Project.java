package io.smelter.project.graph;

import static java.util.stream.Collectors.joining;

import io.smelter.project.ProjectFiles;
import io.smelter.project.Routine;
import io.smelter.project.Settings;
import io.smelter.project.Table;
import io.smelter.sql.Hashes;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.Optional;

/** A project whose every definition is valid. Immutable. */
public record Project(
        ProjectFiles files,
        Settings settings,
        List<Routine> routines,
        TableResolver resolver,
        Graph graph,
        ProjectAnalysis analysis) {
    public static final String CONTROL_SCHEMA = "etl";

    /** Gives every table, each after those that it reads. */
    public List<Table> tables() {
        return graph.units().stream().flatMap(List::stream).toList();
    }

    /** Finds a table by {@code layer.name}, or by its target. */
    public Optional<Table> find(String name) {
        int dot = name.indexOf('.');
        return dot < 0
                ? Optional.empty()
                : resolver.find(new TableName(name.substring(0, dot), name.substring(dot + 1)));
    }

    /** Gives a hash that changes when any routine does. */
    public String routinesHash() {
        return Hashes.of(routines.stream().map(Routine::hash).collect(joining()));
    }
}
