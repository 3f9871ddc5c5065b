package io.smelter.load;

import static io.smelter.sql.Names.fold;
import static io.smelter.sql.Names.quote;

import io.smelter.control.TableState;
import io.smelter.project.Lookup;
import io.smelter.project.Project;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Keeps stored rows pointing at the right members as their dimensions change. Keys that no longer hold go back to -1;
 * then the rows at -1 look for their member again.
 */
final class Repairs {
    private static final String UNKNOWN = String.valueOf(Managed.UNKNOWN);

    private final StoredRows stored;
    private final Target target;
    private final SqlBinder binder;
    private final Past past;
    private final Map<Lookup, Long> repaired = new HashMap<>();
    private long released;

    Repairs(StoredRows stored, SqlBinder binder, Past past) {
        this.stored = stored;
        this.target = stored.target();
        this.binder = binder;
        this.past = past;
    }

    /** What the keys of each lookup stand for, to be put on record. */
    static Map<String, String> meanings(Table table, Project project) {
        Map<String, String> meanings = new TreeMap<>();
        for (Lookup lookup : table.lookups()) {
            Table dimension =
                    project.directory().find(lookup.dimension().name()).orElseThrow();
            meanings.put(fold(lookup.column()), lookup.meaning(dimension.target()));
        }
        return meanings;
    }

    long count(LookupJoin join) {
        return repaired.getOrDefault(join.lookup(), 0L);
    }

    boolean changedRows() {
        return released > 0 || repaired.values().stream().anyMatch(rows -> rows > 0);
    }

    void apply(LookupJoin join) {
        String column = fold(join.lookup().column());
        Map<String, String> now = meanings(target.table(), binder.project());
        Map<String, String> before =
                target.layout().map(TableState.Layout::lookups).orElse(now);
        if (target.gained(column) || !before.containsKey(column)) {
            startOver(join.lookup());
        } else if (!before.get(column).equals(now.get(column))) {
            requireStoredColumns(join, "The lookup '" + join.lookup().column() + "' has changed");
            startOver(join.lookup());
        } else if (isRekeyed(join)) {
            requireStoredColumns(join, join.dimension().name() + " has new keys");
            release(join, Managed.isRealKey(keyOf(join)));
        } else if (isUnchanged(join)) {
            return;
        } else if (join.dimension().source() instanceof Source.Calendar) {
            releaseDroppedDays(join);
        } else if (join.lookup().asOf() != null && join.readsStoredColumns()) {
            releaseEndedVersions(join);
        }
        if (join.readsStoredColumns()) {
            findMembers(join);
        }
    }

    /** A calendar gives each day the same key whenever it is made. */
    private boolean isRekeyed(LookupJoin join) {
        return !(join.dimension().source() instanceof Source.Calendar)
                && past.state().isPresent()
                && past.of(join.dimension())
                        .filter(last -> last.lineage().createdIn() > past.lastLoadId())
                        .isPresent();
    }

    private boolean isUnchanged(LookupJoin join) {
        return past.of(join.dimension())
                .filter(last -> last.madeBySmelter() && last.lineage().changedIn() < past.lastLoadId())
                .isPresent();
    }

    private static void requireStoredColumns(LookupJoin join, String cause) {
        if (!join.readsStoredColumns()) {
            throw new Failure(cause + ", and the stored rows lack the columns to find their keys. Rebuild this table.");
        }
    }

    /** Where the stored columns cannot tell what is corrupt, the rows that were stay so. */
    private void startOver(Lookup lookup) {
        Landing landing = stored.landing();
        boolean canTell = Column.names(landing.columns()).stream()
                .filter(lookup::isCorruptBy)
                .allMatch(name -> Column.find(landing.written(), name).isPresent());
        String key = canTell
                ? Lookups.unlessCorrupt(binder, lookup, UNKNOWN)
                : Conditions.choice(quote(lookup.column()) + " = " + Managed.CORRUPT, quote(lookup.column()), UNKNOWN);
        released += stored.updateWhere(Conditions.ALWAYS, Map.of(lookup.column(), key));
    }

    private void releaseDroppedDays(LookupJoin join) {
        release(join, Managed.isRealKey(keyOf(join)) + " and not " + pointsAt(join, join.members(), Conditions.ALWAYS));
    }

    /** The end of a row's version may have been loaded after the row. */
    private void releaseEndedVersions(LookupJoin join) {
        release(
                join,
                pointsAt(join, join.membersChangedSince(past.lastLoadId()), "not (" + join.holdsAtTimeOf("d") + ")"));
    }

    private static String pointsAt(LookupJoin join, String members, String condition) {
        return "exists (select 1 from %s where %s = %s and %s)".formatted(members, join.key(), keyOf(join), condition);
    }

    private void release(LookupJoin join, String condition) {
        released += stored.updateWhere(condition, Map.of(join.lookup().column(), UNKNOWN));
    }

    private void findMembers(LookupJoin join) {
        String condition = String.join(
                " and ", keyOf(join) + " = " + UNKNOWN, Managed.isRealMember(target.table()), join.matches("d"));
        String update =
                stored.stamp().update(target, Map.of(join.lookup().column(), join.key()), join.members(), condition);
        repaired.put(join.lookup(), stored.session().execute(update));
    }

    private static String keyOf(LookupJoin join) {
        return "d." + quote(join.lookup().column());
    }
}
