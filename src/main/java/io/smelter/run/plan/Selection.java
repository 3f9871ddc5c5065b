package io.smelter.run.plan;

import io.smelter.control.RunRequest;
import io.smelter.error.RequestException;
import io.smelter.project.Settings;
import io.smelter.project.Table;
import io.smelter.project.graph.Graph;
import io.smelter.project.graph.Project;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Resolves a request's selection to tables, each with the reason why it is in the run. */
final class Selection {
    private final Project project;
    private final Map<TableName, String> reasons = new HashMap<>();

    private Selection(Project project) {
        this.project = project;
    }

    static Map<TableName, String> of(Project project, RunRequest request) {
        Selection selection = new Selection(project);
        List<Table> named = request.select().isEmpty()
                ? project.tables()
                : request.select().stream()
                        .flatMap(word -> selection.resolve(word).stream())
                        .toList();
        named.forEach(table -> selection.reasons.put(table.name(), "selected"));
        selection.addReachable(named, table -> List.of(), "");
        if (request.upstream()) {
            selection.addReachable(named, project.graph()::upstream, "upstream of ");
        }
        if (request.downstream()) {
            selection.addReachable(named, project.graph()::downstream, "downstream of ");
        }
        return selection.reasons;
    }

    /** Adds every table that can be reached from these, and the other members of each group on the way. */
    private void addReachable(List<Table> start, Function<Table, Collection<Table>> neighbours, String relation) {
        Graph.reachable(start, table -> {
            Collection<Table> next = neighbours.apply(table);
            List<Table> group = project.graph().unit(table);
            next.forEach(other -> reasons.putIfAbsent(other.name(), relation + table.name()));
            group.forEach(member -> reasons.putIfAbsent(member.name(), "in a group with " + table.name()));
            return Stream.concat(next.stream(), group.stream()).toList();
        });
    }

    private List<Table> resolve(String word) {
        Settings settings = project.settings();
        if (Names.contains(settings.layers(), word)) {
            return project.tables().stream()
                    .filter(table -> table.layer().equalsIgnoreCase(word))
                    .toList();
        }
        List<Table> tables = settings.groups().stream()
                .filter(group -> group.name().equalsIgnoreCase(word))
                .flatMap(group -> group.members().stream())
                .flatMap(member -> project.resolver().find(member.name()).stream())
                .toList();
        if (tables.isEmpty()) {
            tables = project.find(word)
                    .map(List::of)
                    .orElseGet(() -> project.tables().stream()
                            .filter(table -> Names.matches(word, table.name().key()))
                            .toList());
        }
        if (tables.isEmpty()) {
            throw RequestException.invalid("No layer, table or group matches '" + word + "'." + hint(word));
        }
        return tables;
    }

    private String hint(String word) {
        List<String> valid = new ArrayList<>(project.settings().layers());
        project.tables().forEach(table -> valid.add(table.name().toString()));
        return project.tables().stream()
                .filter(table -> table.name().table().equalsIgnoreCase(word))
                .map(table -> " Did you mean '" + table.name() + "'?")
                .findFirst()
                .orElseGet(() -> Names.hint(word, valid));
    }
}
