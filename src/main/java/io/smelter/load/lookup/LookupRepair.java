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
import io.smelter.load.table.Target;
import io.smelter.project.Lookup;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Keeps stored rows pointing at the right members as their dimensions change. For each lookup:
 *
 * <ol>
 *   <li>Invalid keys are reset to -1. All keys are invalid if the lookup is new or changed, or its dimension was
 *       created again. Otherwise those are whose version ended before the row's time, whose day has left the calendar,
 *       or which matched only under a {@code compare: loose} that is gone.
 *   <li>The rows at -1 are looked up again, if the table stores the columns that they match on.
 * </ol>
 *
 * <p>Nothing is done if neither the dimension nor the lookup has changed since the table's last load.
 */
public final class LookupRepair {

    /** Ends the stored signature of a lookup into a dimension with {@code compare: loose}. */
    private static final String LOOSE = ", compared loosely";

    private final Workspace workspace;
    private final StoredRows stored;
    private final Target target;
    private final SqlBinder binder;
    private final PreviousLoad previousLoad;
    private final Map<Lookup, Long> repaired = new HashMap<>();
    private final Set<Lookup> retried = new HashSet<>();
    private long resetRows;

    LookupRepair(Workspace workspace, StoredRows stored, SqlBinder binder, PreviousLoad previousLoad) {
        this.workspace = workspace;
        this.stored = stored;
        this.target = stored.target();
        this.binder = binder;
        this.previousLoad = previousLoad;
    }

    /** Gives each lookup's signature by its column. They are stored, so that the next load sees a changed lookup. */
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
        return resetRows > 0 || repaired.values().stream().anyMatch(rows -> rows > 0);
    }

    /** Says whether the stored rows at -1 were looked up again in this load. */
    boolean retried(LookupJoin join) {
        return retried.contains(join.lookup());
    }

    /** Says whether the lookup is new, or has another {@code table}, {@code match} or {@code as_of}. */
    boolean hasNewSignature(LookupJoin join) {
        return isNew(join)
                || !storedSignature(join)
                        .orElseThrow()
                        .replace(LOOSE, "")
                        .equals(signature(join).replace(LOOSE, ""));
    }

    private boolean isNew(LookupJoin join) {
        return target.addedColumn(join.lookup().column())
                || storedSignature(join).isEmpty();
    }

    private String signature(LookupJoin join) {
        return requireNonNull(signatures(target.table(), binder.project())
                .get(fold(join.lookup().column())));
    }

    private Optional<String> storedSignature(LookupJoin join) {
        return target.layout().isEmpty()
                ? Optional.of(signature(join))
                : target.layout()
                        .map(layout -> layout.lookups().get(fold(join.lookup().column())));
    }

    void apply(LookupJoin join) {
        boolean isLoose = join.dimension().dimension().isLoose();
        boolean wasLoose = storedSignature(join)
                .filter(signature -> signature.endsWith(LOOSE))
                .isPresent();
        if (!hasNewSignature(join) && !isRekeyed(join) && isUnchanged(join) && isLoose == wasLoose) {
            return;
        }
        join.prepareForUpdate(workspace, target.placement());
        Message lookupChanged =
                Message.of("The lookup '{}' has changed", safe(join.lookup().column()));
        if (isNew(join)) {
            resetAll(join);
        } else if (hasNewSignature(join)) {
            requireStoredColumns(join, lookupChanged);
            resetAll(join);
        } else if (isRekeyed(join)) {
            requireStoredColumns(
                    join, Message.of("{} has new keys", join.dimension().name()));
            reset(join, join.isRealKey(keyOf(join)));
        } else if (join.dimension().has(SourceTrait.KEYED_BY_DAY)) {
            resetDroppedDays(join);
        } else if (join.lookup().asOf() != null && join.readsStoredColumns()) {
            resetEndedVersions(join);
        }
        if (wasLoose && !isLoose) {
            requireStoredColumns(join, lookupChanged);
            reset(join, join.isRealKey(keyOf(join)) + " and not " + join.isMemberOf(keyOf(join), "d"));
        }
        if (join.readsStoredColumns()) {
            findMembers(join);
        }
    }

    /** Says whether the dimension was created again, with new keys. A calendar always gives a day the same key. */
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

    /**
     * Resets every key to -1 or -2. If {@code corrupt_when} reads a column that is not stored, rows at -2 stay there.
     */
    private void resetAll(LookupJoin join) {
        Lookup lookup = join.lookup();
        ColumnMapping mapping = stored.mapping();
        boolean canTell = Column.names(mapping.stageColumns()).stream()
                .filter(lookup::corruptWhenReads)
                .allMatch(name -> Column.find(mapping.writtenColumns(), name).isPresent());
        String key = canTell
                ? Lookups.unlessCorrupt(binder, join, join.unknown())
                : Conditions.choice(
                        join.isCorrupt(target.quote(lookup.column())), target.quote(lookup.column()), join.unknown());
        resetRows += stored.updateWhere(Conditions.ALWAYS, Map.of(lookup.column(), key));
    }

    private void resetDroppedDays(LookupJoin join) {
        reset(join, join.isRealKey(keyOf(join)) + " and not " + pointsAt(join, join.members(), Conditions.ALWAYS));
    }

    /** Resets rows whose version is no longer valid at their time. A version's end may be loaded after the row. */
    private void resetEndedVersions(LookupJoin join) {
        reset(
                join,
                pointsAt(
                        join,
                        join.membersChangedSince(previousLoad.lastLoadId()),
                        "not (" + join.isValidAtTimeOf("d") + ")"));
    }

    private String pointsAt(LookupJoin join, String members, String condition) {
        return "exists (select 1 from %s where %s = %s and %s)".formatted(members, join.key(), keyOf(join), condition);
    }

    private void reset(LookupJoin join, String condition) {
        resetRows += stored.updateWhere(condition, Map.of(join.lookup().column(), join.unknown()));
    }

    /** Selects the table's rows at -1. */
    Query unknownRows(LookupJoin join) {
        return Query.of("select * from %s d where %s and %s"
                .formatted(target.quoted(), join.isUnknown(keyOf(join)), target.isRealMember()));
    }

    private void findMembers(LookupJoin join) {
        if (!stored.session().exists(unknownRows(join))) {
            return;
        }
        retried.add(join.lookup());
        String condition = String.join(" and ", join.isUnknown(keyOf(join)), target.isRealMember(), join.matches("d"));
        String update =
                stored.stamp().update(target, Map.of(join.lookup().column(), join.key()), join.members(), condition);
        repaired.put(join.lookup(), stored.session().execute(update));
    }

    private String keyOf(LookupJoin join) {
        return "d." + target.quote(join.lookup().column());
    }
}
