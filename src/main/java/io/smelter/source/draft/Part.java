package io.smelter.source.draft;

import io.smelter.error.Failure;
import io.smelter.error.Problem;
import io.smelter.project.Format;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectException;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Source;
import io.smelter.project.graph.Project;
import io.smelter.project.read.ProjectReader;
import io.smelter.project.yaml.YamlText;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * One table of a file, with the settings that are decided for it so far.
 *
 * @param name distinguishes it from the other tables of its file, if there are any
 * @param source the keys of {@code source}, with values that are YAML already
 * @param columns the declared columns, each with the rules that reading it needs
 */
record Part(String name, Map<String, String> source, Map<String, Map<String, String>> columns, List<String> cautions) {

    static Part of(String glob) {
        return new Part("", Map.of(), Map.of(), List.of()).with("file", YamlText.value(glob));
    }

    Part with(String key, String value) {
        Map<String, String> more = new LinkedHashMap<>(source);
        more.put(key, value);
        return new Part(name, more, columns, cautions);
    }

    boolean states(String key) {
        return source.containsKey(key);
    }

    Part named(String other) {
        return new Part(other, source, columns, cautions);
    }

    /** Declares those of these columns that are not declared yet. */
    Part withColumns(List<String> names) {
        Map<String, Map<String, String>> more = new LinkedHashMap<>(columns);
        names.stream()
                .filter(column -> !Names.contains(List.copyOf(more.keySet()), column))
                .forEachOrdered(column -> more.put(column, Map.of()));
        return new Part(name, source, more, cautions);
    }

    Part withRule(String column, String key, String value) {
        Map<String, Map<String, String>> more = new LinkedHashMap<>(columns);
        more.put(column, Map.of(key, YamlText.value(value)));
        return new Part(name, source, more, cautions);
    }

    Optional<String> rule(String column, String key) {
        return Optional.ofNullable(columns.getOrDefault(column, Map.of()).get(key));
    }

    boolean hasPositions() {
        return columns.values().stream().anyMatch(rules -> rules.containsKey("at"));
    }

    Part withCaution(String sentence) {
        return new Part(
                name,
                source,
                columns,
                Stream.concat(cautions.stream(), Stream.of(sentence)).toList());
    }

    /** Reads the source's keys alone. They need a column if there is no header, and its position in fixed width. */
    Source.File file() {
        Part bare = new Part(name, source, Map.of(), List.of());
        boolean isFixed = Format.FIXED.toString().equalsIgnoreCase(source.get("format"));
        Part valid = isFixed ? bare.withRule("any", "at", "1") : bare.withColumns(List.of("any"));
        return (Source.File) valid.project().tables().get(0).source();
    }

    /** Gives a project that has just this table. */
    Project project() {
        Map<String, String> rules = new LinkedHashMap<>();
        columns.forEach((column, own) -> rules.put(column, YamlText.map(own)));
        String yaml = "source: " + YamlText.map(source) + "\ncolumns: " + YamlText.map(rules);
        try {
            return ProjectReader.parse(
                    new ProjectFiles(new TreeMap<>(Map.of("bronze/draft.yaml", yaml))),
                    new ProjectEnvironment(Engine.DUCKDB, null, Map.of()));
        } catch (ProjectException e) {
            Problem problem = e.problems().get(0);
            // The problem may quote a header cell, so it counts as data.
            throw new Failure(problem.code().with("{}", problem.message()), e);
        }
    }
}
