package io.smelter.load;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.PlacedFailure;
import io.smelter.load.context.StepReport;
import io.smelter.load.table.Target;
import io.smelter.project.Table;
import io.smelter.project.graph.Graph;
import io.smelter.sql.TableName;
import io.smelter.warehouse.ForeignKey;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Handles the foreign keys that point at a group's replaced tables, since no engine empties such a table alone.
 *
 * <p>It empties the linked tables together, which may drop the keys. It then orders the loads so that parents come
 * before their children, and afterwards restores the keys.
 */
final class ForeignKeys {
    private final Session session;
    private final Map<TableName, TableLoad> loads = new LinkedHashMap<>();
    private final List<ForeignKey> keys;
    private List<String> toRestore = List.of();

    ForeignKeys(Session session, List<TableLoad> group) {
        this.session = session;
        group.forEach(load -> loads.put(load.target().name(), load));
        this.keys = loads.keySet().stream()
                .filter(name ->
                        isReplaced(name) && target(name).stored().orElseThrow().mayBeReferenced())
                .flatMap(name -> session.catalog().foreignKeysTo(name).stream())
                .toList();
    }

    private boolean isReplaced(TableName name) {
        return loads.containsKey(name)
                && table(name).isEmptiedEachLoad()
                && target(name).stored().isPresent();
    }

    private Table table(TableName name) {
        return target(name).table();
    }

    private Target target(TableName name) {
        return requireNonNull(loads.get(name)).target();
    }

    /** Empties the tables that the keys link. */
    void emptyLinkedTables() {
        List<Table> linked = keys.stream()
                .map(key -> table(isReplaced(key.child()) ? key.child() : key.parent()))
                .toList();
        List<TableName> parentsFirst = Graph.sorted(
                        linked, table -> parents(table).toList(), cycle -> {})
                .stream()
                .map(Table::target)
                .toList();
        if (parentsFirst.isEmpty()) {
            return;
        }
        boolean truncate = parentsFirst.stream().map(this::target).allMatch(Target::truncates);
        keys.forEach(key -> requireNoOrphans(key, truncate));
        // The rows have to be counted before they are deleted. Each target keeps its count.
        parentsFirst.stream().map(this::target).forEach(Target::rowsBefore);
        if (!truncate) {
            parentsFirst.stream().map(this::target).forEach(Target::forbidTruncate);
        }
        toRestore = session.catalog().clearLinked(parentsFirst, keys, truncate);
    }

    /**
     * Refuses to empty a parent whose child keeps its rows. A restarted identity would point those rows at other
     * members, and a delete could cascade into them.
     */
    private void requireNoOrphans(ForeignKey key, boolean truncate) {
        Target parent = target(key.parent());
        boolean harmsChild =
                !truncate || parent.stored().map(StoredTable::identity).isPresent();
        if (harmsChild
                && !isReplaced(key.child())
                && session.exists(Query.allOf(session.dialect().quote(key.child())))) {
            throw new PlacedFailure(
                    parent.table().place(),
                    ErrorCode.CONSTRAINT_VIOLATED,
                    "{} has rows that point at {} ({}), and replacing that alone would break them."
                            + " Load both with write: replace, in one group in smelter.yaml.",
                    key.child(),
                    parent.table().target(),
                    safe(key.name()));
        }
    }

    /**
     * Orders the loads: each table follows those that its SQL reads, and its parents. The parents count because a child
     * often reads them through a view that Smelter cannot see into. Where the two orders conflict, the SQL wins.
     */
    List<TableLoad> inLoadOrder(Graph graph) {
        Function<Table, Collection<Table>> reads = table -> graph.upstream(table).stream()
                .filter(input -> loads.containsKey(input.target()))
                .toList();
        Function<Table, Collection<Table>> needs = table -> Stream.concat(
                        reads.apply(table).stream(),
                        parents(table)
                                .filter(parent ->
                                        !Graph.reachable(List.of(parent), reads).contains(table)))
                .toList();
        return Graph.sorted(loads.keySet().stream().map(this::table).toList(), needs, cycle -> {}).stream()
                .map(table -> loads.get(table.target()))
                .toList();
    }

    /** Restores and validates the keys that were dropped. An orphan row fails the step of its own table. */
    void restore() {
        for (ForeignKey key : keys) {
            StepReport report = requireNonNull(loads.getOrDefault(key.child(), loads.get(key.parent())))
                    .report();
            key.restore().stream().filter(toRestore::contains).forEach(sql -> report.track(() -> session.execute(sql)));
        }
    }

    private Stream<Table> parents(Table child) {
        return keys.stream().filter(key -> key.child().equals(child.target())).map(key -> table(key.parent()));
    }
}
