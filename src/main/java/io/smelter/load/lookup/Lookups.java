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
import io.smelter.load.table.Target;
import io.smelter.project.Lookup;
import io.smelter.project.Scd;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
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
 * Gives rows the surrogate keys of their dimensions' members.
 *
 * <ol>
 *   <li>{@link #repair} corrects the stored rows' keys, through {@link LookupRepair}.
 *   <li>{@link #resolve} left-joins the batch to each {@link LookupJoin}. No match gives -1, and {@code corrupt_when}
 *       -2.
 *   <li>A stored row that is read again keeps its version while it names the same member: see
 *       {@link #keepsKey(Column)}.
 *   <li>After the write, {@link #finish} resolves lookups into the table itself, counts the rows at -1 and -2, and runs
 *       the {@link LooseMatchCheck}.
 * </ol>
 */
public final class Lookups {

    private final Workspace workspace;
    private final Session session;
    private final SqlBinder binder;
    private final Target target;
    private final Table table;
    private final ColumnMapping mapping;
    private final Stamp stamp;
    private final List<LookupJoin> joins = new ArrayList<>();
    private final StoredRows stored;
    private final LookupRepair repair;
    private @Nullable Query resolved;

    private long resolvedWithinTable;

    public Lookups(
            Workspace workspace,
            SqlBinder binder,
            Target target,
            ColumnMapping mapping,
            PreviousLoad previousLoad,
            Stamp stamp) {
        this.workspace = workspace;
        this.session = workspace.load();
        this.binder = binder;
        this.target = target;
        this.table = target.table();
        this.mapping = mapping;
        this.stamp = stamp;
        this.stored = new StoredRows(session, target, mapping, stamp);
        this.repair = new LookupRepair(workspace, stored, binder, previousLoad);
        for (Lookup lookup : table.lookups()) {
            Table dimension =
                    binder.project().resolver().find(lookup.dimension().name()).orElseThrow();
            Optional<TableState> state = previousLoad.of(dimension);
            List<String> sourceColumns = table.isLookedUpBy(lookup)
                    ? mapping.sourceColumnNames()
                    : state.map(last -> last.layout().columns()).orElse(List.of());
            LookupJoin join = new LookupJoin(session, lookup, dimension, sourceColumns, mapping);
            if (!join.isSelfLookup()) {
                join.requireOneMemberPerRow(
                        session, state.filter(TableState::madeBySmelter).isPresent());
            }
            joins.add(join);
        }
    }

    private Stream<LookupJoin> joinsToOtherTables() {
        return joins.stream().filter(join -> !join.isSelfLookup());
    }

    /** Adds the lookup columns to the rows. Lookups into the table itself are -1 until {@link #finish}. */
    public Query resolve(Query rows) {
        if (joins.isEmpty()) {
            return rows;
        }
        String keys = joins.stream()
                .map(join -> key(join, join.isSelfLookup() ? join.unknown() : found(join)) + " as "
                        + target.quote(join.lookup().column()))
                .collect(joining(", "));
        resolved = rows.select(
                "t.*, " + keys, joinsToOtherTables().map(Lookups::leftJoin).collect(joining(" ")));
        return resolved;
    }

    /**
     * Resolves rows that are about to replace stored ones. If the table has a key, the stored rows' surrogate keys are
     * copied first, so this must be called before those rows are deleted.
     */
    public Query resolveBeforeClearing(Query rows) {
        Query fresh = resolve(rows);
        if (target.startsEmpty()
                || mapping.key().isEmpty()
                || joinsToOtherTables().noneMatch(LookupJoin::hasVersions)) {
            return fresh;
        }
        Query before = target.latestRows();
        // Stored rows that share a key would multiply the new one.
        if (!DefinitionChangeGuard.isKeyKnownUnique(target)
                && session.exists(Duplicates.of(before, mapping.key(), session.dialect()))) {
            return fresh;
        }
        String kept = target.placement()
                .materialise(
                        workspace,
                        fresh.select(
                                mapping.writtenColumns().stream()
                                        .map(column -> valueGivenStoredRow(column) + " as " + column.quoted())
                                        .collect(joining(", ")),
                                stored.leftJoin()));
        return Query.allOf(kept);
    }

    /** Gives SQL for the column's value in a resolved row ({@code t}) that is joined to its stored row ({@code d}). */
    public String valueGivenStoredRow(Column column) {
        String fresh = "t." + column.quoted();
        return keepsKey(column)
                .map(keeps -> Conditions.choice(keeps, "d." + column.quoted(), fresh))
                .orElse(fresh);
    }

    /**
     * Gives a condition that the row keeps its stored key, if the column is a lookup into a dimension with versions.
     */
    public Optional<String> keepsKey(Column column) {
        return joinsToOtherTables()
                .filter(join -> join.hasVersions() && join.lookup().column().equalsIgnoreCase(column.name()))
                .findFirst()
                .map(this::keepsKey);
    }

    private String keepsKey(LookupJoin join) {
        String key = target.quote(join.lookup().column());
        // If the stored values may be outdated, or the key is loose, the members are compared instead of the values.
        boolean comparesValues = !join.dimension().dimension().isLoose()
                && join.values().stream().allMatch(column -> isUpToDate(column.name()));
        String asOf = join.lookup().asOf();
        return String.join(
                " and ",
                join.isRealKey("t." + key),
                join.isRealKey("d." + key),
                join.takesLatest("t"),
                asOf != null && isUpToDate(asOf) ? join.takesLatest("d") : Conditions.ALWAYS,
                comparesValues ? "not " + stored.differIn(join.values()) : join.isMemberOf("d." + key, "t"));
    }

    /** Says whether a stored row has the value that the column had when the row was last read. */
    private boolean isUpToDate(String column) {
        return ColumnMapping.isStored(table, column) && !target.addedColumn(column) && table.scd(column) != Scd.FIXED;
    }

    private static String leftJoin(LookupJoin join) {
        return "left join " + join.members() + " on " + join.matches("t");
    }

    private static String found(LookupJoin join) {
        return "coalesce(" + join.key() + ", " + join.unknown() + ")";
    }

    private String key(LookupJoin join, String found) {
        return session.dialect()
                .cast(
                        unlessCorrupt(binder, join, found),
                        mapping.column(join.lookup().column()).type());
    }

    static String unlessCorrupt(SqlBinder binder, LookupJoin join, String key) {
        Lookup lookup = join.lookup();
        return lookup.corruptWhen() == null
                ? key
                : Conditions.choice(binder.condition(lookup.corruptWhen()), join.corrupt(), key);
    }

    /**
     * Repairs the stored keys. It must run before the batch is compared with the stored rows, so that a member's
     * arrival is not taken for a change of the row.
     */
    public void repair() {
        if (!target.startsEmpty()) {
            joinsToOtherTables().forEach(repair::apply);
        }
    }

    /** Says whether the keys of earlier loads' rows may have changed. The answer is valid after {@link #finish}. */
    public boolean repairedAny() {
        return repair.changedRows() || (resolvedWithinTable > 0 && !target.startsEmpty());
    }

    /**
     * Resolves the lookups into the table itself, and gives each lookup's counts. The rows that were passed to
     * {@link #resolve} must still be readable.
     *
     * @throws Failure if a value matches a member only loosely, and the dimension has no {@code compare}
     */
    public List<LookupCounts> finish(Consumer<Message> warn) {
        if (joins.isEmpty()) {
            return List.of();
        }

        joins.stream().filter(LookupJoin::isSelfLookup).forEach(this::resolveWithinTable);
        List<LookupCounts> counts = count(warn);
        for (int i = 0; i < joins.size(); i++) {
            requireNoLooseMatch(joins.get(i), counts.get(i).unknown() > 0);
        }
        return counts;
    }

    private void requireNoLooseMatch(LookupJoin join, boolean wroteUnknown) {
        LooseMatchCheck check = new LooseMatchCheck(session, table, join);
        if (!check.applies()) {
            return;
        }
        Query unknown = repair.unknownRows(join);
        if (join.readsStoredColumns()) {
            if (wroteUnknown || repair.retried(join) || (join.isSelfLookup() && session.exists(unknown))) {
                check.requireNone(unknown);
            }
        } else if (resolved != null
                && (wroteUnknown || (table.has(WriteTrait.UPDATES_BY_KEY) && session.exists(unknown)))) {
            check.requireNone(resolved.select(
                    "*", "where " + join.isUnknown(target.quote(join.lookup().column()))));
        }
    }

    private List<LookupCounts> count(Consumer<Message> warn) {
        String counts = joins.stream()
                .flatMap(join -> Stream.of(
                        join.isUnknown(target.quote(join.lookup().column())),
                        join.isCorrupt(target.quote(join.lookup().column()))))
                .map(isMember -> "count(case when " + isMember + " then 1 end)")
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
                                    "Rows with no member in '{}' cannot be repaired later, because what they match on has store: false.",
                                    safe(column)));
                        }
                        all.add(new LookupCounts(column, unknown, corrupt, repair.count(join)));
                    }
                    return all;
                })
                .orElseThrow();
    }

    private void resolveWithinTable(LookupJoin join) {
        Lookup lookup = join.lookup();
        String id = target.quote(requireNonNull(table.dimension().surrogateKey()));
        String column = target.quote(lookup.column());
        String found = found(join);
        if (join.hasVersions() && !repair.hasNewSignature(join)) {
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
                "d." + id + " = _sm_id and " + session.dialect().differs("d." + column, "_sm_key", SqlType.BIGINT)));
    }
}
