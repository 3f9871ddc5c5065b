package io.smelter.project.graph;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Place;
import io.smelter.project.Lookup;
import io.smelter.project.Problems;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.sql.Mention;
import io.smelter.sql.TableName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The dependencies between a project's tables, and their load order in units that commit together.
 *
 * <p>A table depends on the tables that its SQL names (also through routines), its lookups and its {@code depends_on}.
 * A depth-first search sorts the tables and reports cycles. Each group then becomes one unit, and the units are sorted
 * in the same way, which finds any table that would have to load in the middle of a group.
 */
public final class Graph {
    private final Map<TableName, Set<Table>> upstream = new HashMap<>();
    private final Map<TableName, Set<Table>> downstream = new HashMap<>();
    private final Map<TableName, List<Table>> unitByTable = new HashMap<>();
    private final List<List<Table>> units = new ArrayList<>();
    private final Problems problems;

    private Graph(Problems problems) {
        this.problems = problems;
    }

    public static Graph of(List<Table> tables, List<Settings.Group> groups, TableResolver resolver, Problems problems) {
        Graph graph = new Graph(problems);
        tables.forEach(table -> graph.link(table, resolver));
        int before = problems.count();
        List<Table> ordered = sorted(tables, graph::upstream, graph::reportCycle);
        if (problems.count() == before) {
            groups.forEach(group -> graph.group(group, resolver));
            graph.orderUnits(ordered, groups);
        }
        return graph;
    }

    private void link(Table table, TableResolver resolver) {
        for (UserSql sql : table.warehouseSql()) {
            boolean isQuery = table.source() instanceof Source.Model model
                    && model.sql().equals(sql)
                    && !(table.write() instanceof Write.Script);
            for (Mention mention : resolver.reach(sql.text())) {
                // Checks and scripts may name their own table, but a model that does so is a cycle.
                boolean own =
                        table.outputs().contains(mention.name()) || table.name().equals(mention.name());
                if (isQuery || !own) {
                    resolver.writersOf(mention.name()).forEach(input -> addEdge(input, table));
                }
            }
        }
        for (Lookup lookup : table.lookups()) {
            resolve(lookup.dimension(), resolver).stream()
                    .filter(dimension -> !dimension.name().equals(table.name()))
                    .forEach(dimension -> addEdge(dimension, table));
        }
        for (Table.Reference reference : table.dependsOn()) {
            resolve(reference, resolver).forEach(input -> addEdge(input, table));
        }
    }

    private List<Table> resolve(Table.Reference reference, TableResolver resolver) {
        List<Table> tables = resolver.writersOf(reference.name());
        if (tables.isEmpty()) {
            problems.add(reference.place(), resolver.unknown(reference.name().toString()));
        }
        return tables;
    }

    private void addEdge(Table input, Table reader) {
        upstream.computeIfAbsent(reader.name(), name -> byName()).add(input);
        downstream.computeIfAbsent(input.name(), name -> byName()).add(reader);
    }

    private static Set<Table> byName() {
        return new TreeSet<>(Comparator.comparing(table -> table.name().key()));
    }

    private void reportCycle(List<Table> cycle) {
        Table first = cycle.get(0);
        Table next = cycle.get(1 % cycle.size());
        Place place = first.warehouseSql().stream()
                .flatMap(sql -> sql.text().mentions().stream()
                        .filter(mention -> mention.name().equals(next.name())
                                || next.outputs().contains(mention.name()))
                        .map(mention -> sql.place().lineOfText(mention.line())))
                .findFirst()
                .or(() -> first.dependsOn().stream().map(Table.Reference::place).findFirst())
                .orElse(first.place());
        problems.add(
                place, "These tables form a cycle, so none can load first: " + path(cycle) + ". Remove one reference.");
    }

    private static String path(List<Table> cycle) {
        return Stream.concat(cycle.stream(), Stream.of(cycle.get(0)))
                .map(table -> table.name().toString())
                .collect(joining(" -> "));
    }

    private void group(Settings.Group group, TableResolver resolver) {
        List<Table> members = new ArrayList<>();
        for (Table.Reference member : group.members()) {
            for (Table table : resolve(member, resolver)) {
                if (table.write() instanceof Write.Script) {
                    problems.add(
                            member.place(),
                            table.name() + " is a script, which commits by itself. Take it out of the group.");
                } else if (unitByTable.put(table.name(), members) != null) {
                    problems.add(member.place(), table.name() + " is in a group already. Join the groups into one.");
                } else {
                    members.add(table);
                }
            }
        }
        // The members keep their listed order, except that a table follows those that it reads.
        List<Table> listed = List.copyOf(members);
        members.clear();
        members.addAll(sorted(listed, this::upstream, cycle -> {}).stream()
                .filter(listed::contains)
                .toList());
    }

    private void orderUnits(List<Table> ordered, List<Settings.Group> groups) {
        Function<Table, Table> leader = table -> unit(table).get(0);
        Function<Table, Collection<Table>> leadersBefore = head -> unit(head).stream()
                .flatMap(member -> upstream(member).stream())
                .map(leader)
                .filter(other -> !other.name().equals(head.name()))
                .toList();
        sorted(
                        ordered.stream().map(leader).toList(),
                        leadersBefore,
                        cycle -> problems.add(
                                groups.get(0).place(),
                                "A group commits in one transaction, so no table can load between its members: "
                                        + path(cycle) + ". Put these in one group."))
                .forEach(head -> units.add(unit(head)));
    }

    /** Sorts topologically: each table comes after those that it needs, and otherwise in the order given. A cycle is reported, and cut where it closes. */
    public static List<Table> sorted(
            List<Table> tables, Function<Table, Collection<Table>> needs, Consumer<List<Table>> onCycle) {
        Map<TableName, Table> done = new LinkedHashMap<>();
        tables.forEach(table -> visit(table, needs, new LinkedHashMap<>(), done, onCycle));
        return List.copyOf(done.values());
    }

    private static void visit(
            Table table,
            Function<Table, Collection<Table>> needs,
            Map<TableName, Table> path,
            Map<TableName, Table> done,
            Consumer<List<Table>> onCycle) {
        if (path.containsKey(table.name())) {
            onCycle.accept(path.values().stream()
                    .dropWhile(step -> !step.name().equals(table.name()))
                    .toList());
        } else if (!done.containsKey(table.name())) {
            path.put(table.name(), table);
            needs.apply(table).forEach(input -> visit(input, needs, path, done, onCycle));
            path.remove(table.name());
            done.put(table.name(), table);
        }
    }

    /** Gives the tables that this one reads directly. */
    public Collection<Table> upstream(Table table) {
        return Collections.unmodifiableCollection(upstream.getOrDefault(table.name(), Set.of()));
    }

    public Collection<Table> downstream(Table table) {
        return Collections.unmodifiableCollection(downstream.getOrDefault(table.name(), Set.of()));
    }

    /** Gives the tables whose rows this one's SQL reads: its upstream, and whatever the views among them read. */
    public Collection<Table> inputs(Table table) {
        return reachable(upstream(table), input -> input.write() instanceof Write.View ? upstream(input) : List.of());
    }

    /**
     * Gives these tables and all that {@code next} leads to from them, directly or not, sorted by name. It asks {@code
     * next} once for each table, breadth first. For example, {@code reachable(tables, graph::downstream)} adds
     * everything downstream.
     */
    public static Set<Table> reachable(Collection<Table> start, Function<Table, Collection<Table>> next) {
        Set<Table> reached = byName();
        Deque<Table> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            Table table = open.pop();
            if (reached.add(table)) {
                open.addAll(next.apply(table));
            }
        }
        return reached;
    }

    /** Gives the table's group in load order. A lone table is a group of one. */
    public List<Table> unit(Table table) {
        return Collections.unmodifiableList(unitByTable.getOrDefault(table.name(), List.of(table)));
    }

    /** Gives every unit, each after those that it reads. */
    public List<List<Table>> units() {
        return Collections.unmodifiableList(units);
    }
}
