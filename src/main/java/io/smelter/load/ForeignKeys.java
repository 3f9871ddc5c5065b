package io.smelter.load;

import static java.util.Objects.requireNonNull;

import io.smelter.project.Write;
import io.smelter.source.PlacedFailure;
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

/** Empties the tables of a unit that foreign keys point at, which no engine does on its own. */
final class ForeignKeys {
    private ForeignKeys() {}

    /** Empties them, and returns the statements that put the keys back, checked, when the unit is loaded. */
    static List<String> clearLinked(Session session, List<Target> targets) {
        Map<TableName, Target> flushed = new LinkedHashMap<>();
        targets.stream()
                .filter(target -> target.table().write() instanceof Write.Replace
                        && target.stored().isPresent())
                .forEach(target -> flushed.put(target.name(), target));
        List<ForeignKey> keys = flushed.keySet().stream()
                .flatMap(name -> session.catalog().foreignKeysTo(name).stream())
                .toList();
        if (keys.isEmpty()) {
            return List.of();
        }
        Set<TableName> parentsFirst = new LinkedHashSet<>();
        for (ForeignKey key : keys) {
            addAfterParents(
                    flushed.containsKey(key.child()) ? key.child() : key.parent(), keys, new HashSet<>(), parentsFirst);
        }
        boolean truncate = parentsFirst.stream()
                .allMatch(name -> requireNonNull(flushed.get(name)).truncates());
        for (ForeignKey key : keys) {
            Target parent = requireNonNull(flushed.get(key.parent()));
            // Restarted identities would point stored rows at other members, and a delete could cascade into them.
            boolean harmsChild =
                    !truncate || parent.stored().map(StoredTable::identity).isPresent();
            if (harmsChild
                    && !flushed.containsKey(key.child())
                    && session.exists(Query.allOf(key.child().quoted()))) {
                throw new PlacedFailure(
                        parent.table().place(),
                        key.child() + " has rows that point at " + key.parent() + " (" + key.name()
                                + "), and replacing that alone would break them. Load both with write: replace, in one group in smelter.yaml.");
            }
        }
        return session.catalog().clearLinked(List.copyOf(parentsFirst), keys, truncate);
    }

    private static void addAfterParents(
            TableName table, List<ForeignKey> keys, Set<TableName> visited, Set<TableName> order) {
        if (visited.add(table)) {
            keys.stream()
                    .filter(key -> key.child().equals(table))
                    .forEach(key -> addAfterParents(key.parent(), keys, visited, order));
            order.add(table);
        }
    }
}
