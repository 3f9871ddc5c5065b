package io.smelter.load.lookup;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.control.history.LookupCounts;
import io.smelter.control.state.TableState;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.DefinitionChangeGuard;
import io.smelter.load.table.Duplicates;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Target;
import io.smelter.project.Lookup;
import io.smelter.project.Scd;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives rows the surrogate keys of their dimensions' members. A stored row that is read again keeps the version that it
 * has, as long as it names the same member; only {@link LookupRepair} move it otherwise.
 */
public final class Lookups {
    private static final String UNKNOWN = String.valueOf(SystemColumns.UNKNOWN);

    private final Session session;
    private final SqlBinder binder;
    private final Target target;
    private final Table table;
    private final ColumnMapping mapping;
    private final Stamp stamp;
    private final List<LookupJoin> joins = new ArrayList<>();
    private final StoredRows stored;
    private final LookupRepair repairs;
    private @Nullable Query resolved;
    private @Nullable String temporaryTable;
    private long resolvedWithinTable;

    public Lookups(
            Session session,
            SqlBinder binder,
            Target target,
            ColumnMapping mapping,
            PreviousLoad previousLoad,
            Stamp stamp) {
        this.session = session;
        this.binder = binder;
        this.target = target;
        this.table = target.table();
        this.mapping = mapping;
        this.stamp = stamp;
        this.stored = new StoredRows(session, target, mapping, stamp);
        this.repairs = new LookupRepair(stored, binder, previousLoad);
        for (Lookup lookup : table.lookups()) {
            Table dimension =
                    binder.project().resolver().find(lookup.dimension().name()).orElseThrow();
            Optional<TableState> state = previousLoad.of(dimension);
            List<String> sourced = table.isLookedUpBy(lookup)
                    ? mapping.sourceColumnNames()
                    : state.map(last -> last.layout().columns()).orElse(List.of());
            LookupJoin join = new LookupJoin(session, lookup, dimension, sourced, mapping);
            if (!join.isOfItself()) {
                join.requireOneMemberPerRow(
                        session, state.filter(TableState::madeBySmelter).isPresent());
            }
            joins.add(join);
        }
    }

    private Stream<LookupJoin> ofOthers() {
        return joins.stream().filter(join -> !join.isOfItself());
    }

    /** The rows with their lookup columns. Those into the table itself wait until its members are written. */
    public Query resolve(Query rows) {
        if (joins.isEmpty()) {
            return rows;
        }
        String keys = joins.stream()
                .map(join -> key(join, join.isOfItself() ? UNKNOWN : found(join)) + " as "
                        + session.dialect().quote(join.lookup().column()))
                .collect(joining(", "));
        resolved = rows.select("t.*, " + keys, ofOthers().map(Lookups::leftJoin).collect(joining(" ")));
        return resolved;
    }

    /**
     * The same for rows that are about to take the place of stored ones. Where a key tells which, the keys that those
     * keep are set aside, so this must be called before they are deleted.
     */
    public Query resolveBeforeClearing(Query rows) {
        Query fresh = resolve(rows);
        if (target.startsEmpty() || mapping.key().isEmpty() || ofOthers().noneMatch(LookupJoin::canDrift)) {
            return fresh;
        }
        Query before = target.latestRows();
        // Stored rows that share a key would multiply the new one.
        if (!DefinitionChangeGuard.isKeyKnownUnique(target)
                && session.exists(Duplicates.of(before, mapping.key(), session.dialect()))) {
            return fresh;
        }
        temporaryTable = session.catalog()
                .materialise(fresh.select(
                        mapping.writtenColumns().stream()
                                .map(column -> valueBesideStored(column) + " as " + column.quoted())
                                .collect(joining(", ")),
                        stored.leftJoin()));
        return Query.allOf(temporaryTable);
    }

    /** The column's value for a resolved row (alias {@code t}) beside its key's stored row (alias {@code d}). */
    public String valueBesideStored(Column column) {
        String fresh = "t." + column.quoted();
        return keepsKey(column)
                .map(keeps -> Conditions.choice(keeps, "d." + column.quoted(), fresh))
                .orElse(fresh);
    }

    /** A condition that the row keeps the stored row's value, if the column is a lookup that could drift. */
    public Optional<String> keepsKey(Column column) {
        return ofOthers()
                .filter(join -> join.canDrift() && join.lookup().column().equalsIgnoreCase(column.name()))
                .findFirst()
                .map(this::keepsKey);
    }

    private String keepsKey(LookupJoin join) {
        String key = session.dialect().quote(join.lookup().column());
        // Where the stored row does not show what it was matched on, or two spellings may be one, its member decides.
        boolean showsValues = !join.dimension().dimension().isLoose()
                && join.values().stream().allMatch(column -> isUpToDate(column.name()));
        String asOf = join.lookup().asOf();
        return String.join(
                " and ",
                SystemColumns.isRealKey("t." + key),
                SystemColumns.isRealKey("d." + key),
                join.takesLatest("t"),
                asOf != null && isUpToDate(asOf) ? join.takesLatest("d") : Conditions.ALWAYS,
                showsValues ? "not " + stored.differIn(join.values()) : join.isMemberOf("d." + key, "t"));
    }

    /** Whether a stored row has the value that the column had when the row was last read. */
    private boolean isUpToDate(String column) {
        return ColumnMapping.isStored(table, column) && !target.addedColumn(column) && table.scd(column) != Scd.FIXED;
    }

    private static String leftJoin(LookupJoin join) {
        return "left join " + join.members() + " on " + join.matches("t");
    }

    private static String found(LookupJoin join) {
        return "coalesce(" + join.key() + ", " + UNKNOWN + ")";
    }

    private String key(LookupJoin join, String found) {
        return session.dialect()
                .cast(
                        unlessCorrupt(binder, join.lookup(), found),
                        mapping.column(join.lookup().column()).type());
    }

    static String unlessCorrupt(SqlBinder binder, Lookup lookup, String key) {
        return lookup.corruptWhen() == null
                ? key
                : Conditions.choice(binder.condition(lookup.corruptWhen()), String.valueOf(SystemColumns.CORRUPT), key);
    }

    /** Before the batch is compared with the stored rows, so that a member's arrival is not taken for a change of theirs. */
    public void repair() {
        if (!target.startsEmpty()) {
            ofOthers().forEach(repairs::apply);
        }
    }

    /** Whether rows that were stored before this load may have got other keys. Known after {@link #finish}. */
    public boolean repairedAny() {
        return repairs.changedRows() || (resolvedWithinTable > 0 && !target.startsEmpty());
    }

    /**
     * Resolves the lookups into the table itself, and counts how they all went. The rows that were resolved must still be
     * readable.
     *
     * @throws Failure if a value nearly matches a member, and the dimension does not say what that means
     */
    public List<LookupCounts> finish(Consumer<Message> warn) {
        if (joins.isEmpty()) {
            return List.of();
        }
        Optional.ofNullable(temporaryTable).ifPresent(session.catalog()::dropTemporary);
        joins.stream().filter(LookupJoin::isOfItself).forEach(this::resolveWithinTable);
        List<LookupCounts> counts = count(warn);
        for (int i = 0; i < joins.size(); i++) {
            requireNoNearMiss(joins.get(i), counts.get(i).unknown() > 0);
        }
        return counts;
    }

    private void requireNoNearMiss(LookupJoin join, boolean wroteUnknown) {
        LooseMatchCheck nearMisses = new LooseMatchCheck(session, table, join);
        if (!nearMisses.arePossible()) {
            return;
        }
        Query unknown = repairs.unknownRows(join);
        if (join.readsStoredColumns()) {
            if (wroteUnknown || repairs.searched(join) || (join.isOfItself() && session.exists(unknown))) {
                nearMisses.requireNone(unknown);
            }
        } else if (resolved != null
                && (wroteUnknown || (table.has(WriteTrait.UPDATES_BY_KEY) && session.exists(unknown)))) {
            nearMisses.requireNone(resolved.select(
                    "*", "where " + session.dialect().quote(join.lookup().column()) + " = " + UNKNOWN));
        }
    }

    private List<LookupCounts> count(Consumer<Message> warn) {
        String counts = joins.stream()
                .flatMap(join -> Stream.of(SystemColumns.UNKNOWN, SystemColumns.CORRUPT)
                        .map(member -> "count(case when "
                                + session.dialect().quote(join.lookup().column()) + " = " + member + " then 1 end)"))
                .collect(joining(", "));
        String written = target.isRealMember()
                + (target.isMadeBySmelter() ? " and " + StampColumns.LOAD_ID + " = " + stamp.loadId() : "");
        return session.first("select " + counts + " from " + target.quoted() + " where " + written, row -> {
                    List<LookupCounts> all = new ArrayList<>();
                    for (LookupJoin join : joins) {
                        String column = join.lookup().column();
                        long unknown = row.getLong(2 * all.size() + 1);
                        long corrupt = row.getLong(2 * all.size() + 2);
                        if (unknown > 0 && !table.isEmptiedEachLoad() && !join.readsStoredColumns()) {
                            warn.accept(Message.of(
                                    "Rows at -1 in '{}' cannot be repaired later, because what they match on has store: false.",
                                    safe(column)));
                        }
                        all.add(new LookupCounts(column, unknown, corrupt, repairs.count(join)));
                    }
                    return all;
                })
                .orElseThrow();
    }

    private void resolveWithinTable(LookupJoin join) {
        Lookup lookup = join.lookup();
        String id = session.dialect().quote(requireNonNull(table.dimension().surrogateKey()));
        String column = session.dialect().quote(lookup.column());
        String found = found(join);
        if (join.canDrift() && !repairs.hasNewMeaning(join)) {
            found = Conditions.choice(
                    join.takesLatest("t") + " and " + join.isMemberOf("t." + column, "t"), "t." + column, found);
        }
        Query keys = Query.allOf(target.quoted())
                .select("*", "where " + target.isRealMember())
                .select("t." + id + " as _sm_id, " + key(join, found) + " as _sm_key", leftJoin(join));
        resolvedWithinTable += session.execute(stamp.update(
                target,
                Map.of(lookup.column(), "_sm_key"),
                keys.from(),
                "d.%s = _sm_id and (d.%s is null or d.%2$s <> _sm_key)".formatted(id, column)));
    }
}
