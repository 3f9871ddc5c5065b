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
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The foreign keys that point at a group's replaced tables, which no engine empties on its own. */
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
                && target(name).table().isEmptiedEachLoad()
                && target(name).stored().isPresent();
    }

    private Target target(TableName name) {
        return requireNonNull(loads.get(name)).target();
    }

    /** Empties the tables that the keys tie together, and says whether there were any. */
    boolean emptyLinkedTables() {
        Set<TableName> parentsFirst = new LinkedHashSet<>();
        keys.forEach(key -> addAfter(
                isReplaced(key.child()) ? key.child() : key.parent(), this::parents, new HashSet<>(), parentsFirst));
        if (parentsFirst.isEmpty()) {
            return false;
        }
        boolean truncate = parentsFirst.stream().map(this::target).allMatch(Target::truncates);
        keys.forEach(key -> requireNoOrphans(key, truncate));
        parentsFirst.stream().map(this::target).forEach(Target::rowsBefore);
        if (!truncate) {
            parentsFirst.stream().map(this::target).forEach(Target::forbidTruncate);
        }
        toRestore = session.catalog().clearLinked(List.copyOf(parentsFirst), keys, truncate);
        return true;
    }

    /** Restarted identities would point stored rows at other members, and a delete could cascade into them. */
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
                    key.parent(),
                    safe(key.name()));
        }
    }

    /** A child often reads its parents through a view that Smelter cannot see into. What its SQL does show comes first. */
    List<TableLoad> inLoadOrder(Graph graph) {
        Function<TableName, Stream<TableName>> read = name ->
                graph.upstream(target(name).table()).stream().map(Table::target).filter(loads::containsKey);
        Function<TableName, Stream<TableName>> needs =
                name -> Stream.concat(read.apply(name), parents(name).filter(parent -> {
                    Set<TableName> readByParent = new HashSet<>();
                    addAfter(parent, read, new HashSet<>(), readByParent);
                    return !readByParent.contains(name);
                }));
        Set<TableName> visited = new HashSet<>();
        Set<TableName> order = new LinkedHashSet<>();
        loads.keySet().forEach(name -> addAfter(name, needs, visited, order));
        return order.stream().map(loads::get).toList();
    }

    /** Puts back, checked, the keys that were dropped. A row that points nowhere is its own table's failure. */
    void restore() {
        for (ForeignKey key : keys) {
            StepReport blamed = requireNonNull(loads.getOrDefault(key.child(), loads.get(key.parent())))
                    .report();
            key.restore().stream().filter(toRestore::contains).forEach(sql -> blamed.track(() -> session.execute(sql)));
        }
    }

    private Stream<TableName> parents(TableName child) {
        return keys.stream().filter(key -> key.child().equals(child)).map(ForeignKey::parent);
    }

    private static void addAfter(
            TableName table,
            Function<TableName, Stream<TableName>> needs,
            Set<TableName> visited,
            Set<TableName> order) {
        if (visited.add(table)) {
            needs.apply(table).forEach(needed -> addAfter(needed, needs, visited, order));
            order.add(table);
        }
    }
}
