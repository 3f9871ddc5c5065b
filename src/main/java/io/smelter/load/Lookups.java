package io.smelter.load;

import static io.smelter.sql.Names.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.control.LookupCounts;
import io.smelter.control.TableState;
import io.smelter.project.Lookup;
import io.smelter.project.Scd;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives rows the surrogate keys of their dimensions' members. */
final class Lookups {
    private static final String UNKNOWN = String.valueOf(Managed.UNKNOWN);

    private final Session session;
    private final SqlBinder binder;
    private final Target target;
    private final Table table;
    private final Landing landing;
    private final Stamp stamp;
    private final List<LookupJoin> joins = new ArrayList<>();
    private final Repairs repairs;

    Lookups(Session session, SqlBinder binder, Target target, Landing landing, Past past, Stamp stamp) {
        this.session = session;
        this.binder = binder;
        this.target = target;
        this.table = target.table();
        this.landing = landing;
        this.stamp = stamp;
        this.repairs = new Repairs(new StoredRows(session, target, landing, stamp), binder, past);
        for (Lookup lookup : table.lookups()) {
            Table dimension =
                    binder.project().directory().find(lookup.dimension().name()).orElseThrow();
            Optional<TableState> state = past.of(dimension);
            List<String> sourced = table.isLookedUpBy(lookup)
                    ? landing.sourced()
                    : state.map(last -> last.layout().columns()).orElse(List.of());
            LookupJoin join = new LookupJoin(session, lookup, dimension, sourced, landing);
            if (!join.isOfItself() && state.filter(TableState::madeBySmelter).isEmpty()) {
                join.requireOneMemberPerRow(session);
            }
            joins.add(join);
        }
    }

    private Stream<LookupJoin> ofOthers() {
        return joins.stream().filter(join -> !join.isOfItself());
    }

    /** The rows with their lookup columns. Those into the table itself wait until its members are written. */
    Query resolve(Query rows) {
        if (joins.isEmpty()) {
            return rows;
        }
        String keys = joins.stream()
                .map(join -> key(join, join.isOfItself() ? UNKNOWN : found(join)) + " as "
                        + quote(join.lookup().column()))
                .collect(joining(", "));
        return rows.select("t.*, " + keys, ofOthers().map(Lookups::leftJoin).collect(joining(" ")));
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
                        landing.column(join.lookup().column()).type());
    }

    static String unlessCorrupt(SqlBinder binder, Lookup lookup, String key) {
        return lookup.corruptWhen() == null
                ? key
                : Conditions.choice(binder.condition(lookup.corruptWhen()), String.valueOf(Managed.CORRUPT), key);
    }

    /** Before the batch is compared with the stored rows, so that a member's arrival is not taken for a change of theirs. */
    void repair() {
        if (!target.startsEmpty()) {
            ofOthers().forEach(repairs::apply);
        }
    }

    boolean repairedAny() {
        return repairs.changedRows();
    }

    /** Resolves the lookups into the table itself, and counts how they all went. */
    List<LookupCounts> finish(Consumer<String> warn) {
        if (joins.isEmpty()) {
            return List.of();
        }
        joins.stream().filter(LookupJoin::isOfItself).forEach(this::resolveWithinTable);
        String counts = joins.stream()
                .flatMap(join -> Stream.of(Managed.UNKNOWN, Managed.CORRUPT)
                        .map(member ->
                                "count(case when " + quote(join.lookup().column()) + " = " + member + " then 1 end)"))
                .collect(joining(", "));
        String written = Managed.isRealMember(table)
                + (target.isSmelters() ? " and " + StampColumns.LOAD_ID + " = " + stamp.loadId() : "");
        return session.first("select " + counts + " from " + target.name().quoted() + " where " + written, row -> {
                    List<LookupCounts> all = new ArrayList<>();
                    for (LookupJoin join : joins) {
                        String column = join.lookup().column();
                        long unknown = row.getLong(2 * all.size() + 1);
                        long corrupt = row.getLong(2 * all.size() + 2);
                        if (unknown > 0 && !table.isFlushed() && !join.readsStoredColumns()) {
                            warn.accept("Rows at -1 in '" + column
                                    + "' cannot be repaired later, because what they match on has store: false.");
                        }
                        all.add(new LookupCounts(column, unknown, corrupt, repairs.count(join)));
                    }
                    return all;
                })
                .orElseThrow();
    }

    private void resolveWithinTable(LookupJoin join) {
        Lookup lookup = join.lookup();
        String id = quote(requireNonNull(table.dimension().surrogateKey()));
        String column = quote(lookup.column());
        // An ended version keeps the member that it had, unless what it matches on can be overwritten.
        boolean endedKeepTheirs = lookup.asOf() == null
                && table.isVersioned()
                && lookup.match().values().stream()
                        .allMatch(name -> table.rules().isKey(name) || table.scd(name) == Scd.VERSIONED);
        String isOpen = endedKeepTheirs
                ? "(%s or coalesce(%s, %s) = %3$s)"
                        .formatted(Managed.isLatest(session.dialect(), true, false), column, UNKNOWN)
                : Conditions.ALWAYS;
        Query resolved = Query.allOf(target.name().quoted())
                .select("*", "where " + Managed.isRealMember(table) + " and " + isOpen)
                .select("t." + id + " as _sm_id, " + key(join, found(join)) + " as _sm_key", leftJoin(join));
        session.execute(stamp.update(
                target,
                Map.of(lookup.column(), "_sm_key"),
                resolved.from(),
                "d.%s = _sm_id and (d.%s is null or d.%2$s <> _sm_key)".formatted(id, column)));
    }
}
