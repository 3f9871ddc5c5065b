package io.smelter.load.lookup;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Target;
import io.smelter.project.Lookup;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Keeps stored rows pointing at the right members as their dimensions change. Keys that no longer hold go back to -1;
 * then the rows at -1 look for their member again.
 */
public final class LookupRepair {
    private static final String UNKNOWN = String.valueOf(SystemColumns.UNKNOWN);
    /** Ends the meaning of a lookup into a dimension with {@code compare: loose}. */
    private static final String LOOSE = ", compared loosely";

    private final StoredRows stored;
    private final Target target;
    private final SqlBinder binder;
    private final PreviousLoad previousLoad;
    private final Map<Lookup, Long> repaired = new HashMap<>();
    private final Set<Lookup> searched = new HashSet<>();
    private long released;

    LookupRepair(StoredRows stored, SqlBinder binder, PreviousLoad previousLoad) {
        this.stored = stored;
        this.target = stored.target();
        this.binder = binder;
        this.previousLoad = previousLoad;
    }

    /** What the keys of each lookup stand for, to be put on record. */
    public static Map<String, String> signatures(Table table, Project project) {
        Map<String, String> signatures = new TreeMap<>();
        for (Lookup lookup : table.lookups()) {
            Table dimension = project.resolver().find(lookup.dimension().name()).orElseThrow();
            signatures.put(
                    fold(lookup.column()),
                    lookup.signature(dimension.target())
                            + (dimension.dimension().isLoose() ? LOOSE : ""));
        }
        return signatures;
    }

    long count(LookupJoin join) {
        return repaired.getOrDefault(join.lookup(), 0L);
    }

    boolean changedRows() {
        return released > 0 || repaired.values().stream().anyMatch(rows -> rows > 0);
    }

    /** Whether stored rows at -1 have looked for their member again. */
    boolean searched(LookupJoin join) {
        return searched.contains(join.lookup());
    }

    /** Whether the stored keys were found by another table, match or time, or by none. */
    boolean hasNewMeaning(LookupJoin join) {
        return isNew(join)
                || !meaningBefore(join)
                        .orElseThrow()
                        .replace(LOOSE, "")
                        .equals(meaning(join).replace(LOOSE, ""));
    }

    private boolean isNew(LookupJoin join) {
        return target.addedColumn(join.lookup().column()) || meaningBefore(join).isEmpty();
    }

    private String meaning(LookupJoin join) {
        return requireNonNull(signatures(target.table(), binder.project())
                .get(fold(join.lookup().column())));
    }

    private Optional<String> meaningBefore(LookupJoin join) {
        return target.layout().isEmpty()
                ? Optional.of(meaning(join))
                : target.layout()
                        .map(layout -> layout.lookups().get(fold(join.lookup().column())));
    }

    void apply(LookupJoin join) {
        boolean isLoose = join.dimension().dimension().isLoose();
        boolean wasLoose =
                meaningBefore(join).filter(meaning -> meaning.endsWith(LOOSE)).isPresent();
        Message lookupChanged =
                Message.of("The lookup '{}' has changed", safe(join.lookup().column()));
        if (isNew(join)) {
            startOver(join.lookup());
        } else if (hasNewMeaning(join)) {
            requireStoredColumns(join, lookupChanged);
            startOver(join.lookup());
        } else if (isRekeyed(join)) {
            requireStoredColumns(
                    join, Message.of("{} has new keys", join.dimension().name()));
            release(join, SystemColumns.isRealKey(keyOf(join)));
        } else if (isUnchanged(join) && isLoose == wasLoose) {
            return;
        } else if (join.dimension().has(SourceTrait.KEYED_BY_DAY)) {
            releaseDroppedDays(join);
        } else if (join.lookup().asOf() != null && join.readsStoredColumns()) {
            releaseEndedVersions(join);
        }
        if (wasLoose && !isLoose) {
            requireStoredColumns(join, lookupChanged);
            release(join, SystemColumns.isRealKey(keyOf(join)) + " and not " + join.isMemberOf(keyOf(join), "d"));
        }
        if (join.readsStoredColumns()) {
            findMembers(join);
        }
    }

    /** A calendar gives each day the same key whenever it is made. */
    private boolean isRekeyed(LookupJoin join) {
        return !join.dimension().has(SourceTrait.KEYED_BY_DAY)
                && previousLoad.state().isPresent()
                && previousLoad
                        .of(join.dimension())
                        .filter(last -> last.lineage().createdIn() > previousLoad.lastLoadId())
                        .isPresent();
    }

    private boolean isUnchanged(LookupJoin join) {
        return previousLoad
                .of(join.dimension())
                .filter(last -> last.madeBySmelter() && last.lineage().changedIn() < previousLoad.lastLoadId())
                .isPresent();
    }

    private static void requireStoredColumns(LookupJoin join, Message cause) {
        if (!join.readsStoredColumns()) {
            throw new Failure(
                    ErrorCode.REBUILD_NEEDED,
                    "{}, and the stored rows lack the columns to find their keys. Rebuild this table.",
                    cause);
        }
    }

    /** Where the stored columns cannot tell what is corrupt, the rows that were stay so. */
    private void startOver(Lookup lookup) {
        ColumnMapping mapping = stored.mapping();
        boolean canTell = Column.names(mapping.stageColumns()).stream()
                .filter(lookup::corruptWhenReads)
                .allMatch(name -> Column.find(mapping.writtenColumns(), name).isPresent());
        String key = canTell
                ? Lookups.unlessCorrupt(binder, lookup, UNKNOWN)
                : Conditions.choice(
                        target.dialect().quote(lookup.column()) + " = " + SystemColumns.CORRUPT,
                        target.dialect().quote(lookup.column()),
                        UNKNOWN);
        released += stored.updateWhere(Conditions.ALWAYS, Map.of(lookup.column(), key));
    }

    private void releaseDroppedDays(LookupJoin join) {
        release(
                join,
                SystemColumns.isRealKey(keyOf(join)) + " and not " + pointsAt(join, join.members(), Conditions.ALWAYS));
    }

    /** The end of a row's version may have been loaded after the row. */
    private void releaseEndedVersions(LookupJoin join) {
        release(
                join,
                pointsAt(
                        join,
                        join.membersChangedSince(previousLoad.lastLoadId()),
                        "not (" + join.holdsAtTimeOf("d") + ")"));
    }

    private String pointsAt(LookupJoin join, String members, String condition) {
        return "exists (select 1 from %s where %s = %s and %s)".formatted(members, join.key(), keyOf(join), condition);
    }

    private void release(LookupJoin join, String condition) {
        released += stored.updateWhere(condition, Map.of(join.lookup().column(), UNKNOWN));
    }

    /** The table's rows that have no member. */
    Query unknownRows(LookupJoin join) {
        return Query.of("select * from %s d where %s = %s and %s"
                .formatted(target.quoted(), keyOf(join), UNKNOWN, target.isRealMember()));
    }

    private void findMembers(LookupJoin join) {
        if (!stored.session().exists(unknownRows(join))) {
            return;
        }
        searched.add(join.lookup());
        String condition =
                String.join(" and ", keyOf(join) + " = " + UNKNOWN, target.isRealMember(), join.matches("d"));
        String update =
                stored.stamp().update(target, Map.of(join.lookup().column(), join.key()), join.members(), condition);
        repaired.put(join.lookup(), stored.session().execute(update));
    }

    private String keyOf(LookupJoin join) {
        return "d." + target.dialect().quote(join.lookup().column());
    }
}
