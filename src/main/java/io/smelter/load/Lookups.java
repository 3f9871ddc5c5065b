package io.smelter.load;

import static io.smelter.sql.Names.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.control.LookupCounts;
import io.smelter.control.TableState;
import io.smelter.project.Lookup;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.source.PlacedFailure;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives rows the surrogate keys of their dimensions' members, and repairs stored rows whose member has come since. */
final class Lookups {
    private final Session session;
    private final SqlBinder binder;
    private final Target target;
    private final Table table;
    private final Landing landing;
    private final Past past;
    private final Stamp stamp;
    private final List<LookupJoin> joins;
    private final Map<String, Long> repaired = new HashMap<>();

    Lookups(Session session, SqlBinder binder, Target target, Landing landing, Past past, Stamp stamp) {
        this.session = session;
        this.binder = binder;
        this.target = target;
        this.table = target.table();
        this.landing = landing;
        this.past = past;
        this.stamp = stamp;
        this.joins = table.lookups().stream()
                .map(lookup -> new LookupJoin(
                        session,
                        lookup,
                        binder.project()
                                .directory()
                                .find(lookup.dimension().name())
                                .orElseThrow(),
                        landing))
                .toList();
        for (LookupJoin join : others()) {
            if (past.of(join.dimension()).filter(TableState::madeBySmelter).isEmpty()
                    && session.exists(join.ambiguous())) {
                throw new PlacedFailure(
                        join.lookup().dimension().place(),
                        join.dimension().target()
                                + " has a key more than once, so a row could match several members. Remove the repeats.");
            }
        }
    }

    static boolean isOfItself(Table table, Lookup lookup) {
        return lookup.dimension().name().equals(table.name())
                || lookup.dimension().name().equals(table.target());
    }

    private List<LookupJoin> others() {
        return joins.stream().filter(join -> !isOfItself(table, join.lookup())).toList();
    }

    /** The rows with their lookup columns. Those into the table itself wait until its members are written. */
    Query resolve(Query rows) {
        if (joins.isEmpty()) {
            return rows;
        }
        String keys = joins.stream()
                .map(join -> key(join, isOfItself(table, join.lookup()) ? String.valueOf(Managed.UNKNOWN) : found(join))
                        + " as " + quote(join.lookup().column()))
                .collect(joining(", "));
        return rows.select(
                "t.*, " + keys,
                others().stream()
                        .map(join -> "left join " + join.members() + " on " + join.matches("t"))
                        .collect(joining(" ")));
    }

    private static String found(LookupJoin join) {
        return "coalesce(" + join.key() + ", " + Managed.UNKNOWN + ")";
    }

    private String key(LookupJoin join, String found) {
        UserSql corruptWhen = join.lookup().corruptWhen();
        String key = corruptWhen == null
                ? found
                : "case when " + binder.condition(corruptWhen) + " then " + Managed.CORRUPT + " else " + found + " end";
        return session.dialect()
                .cast(key, landing.column(join.lookup().column()).type());
    }

    /** Before the batch is compared with the stored rows, so that a member's arrival is not taken for a change of theirs. */
    void repair() {
        if (target.startsEmpty()) {
            return;
        }
        for (LookupJoin join : others()) {
            Optional<TableState> state = past.of(join.dimension());
            boolean rekeyed = !(join.dimension().source() instanceof Source.Calendar)
                    && past.state().isPresent()
                    && state.filter(last -> last.lineage().createdIn() > past.lastLoadId())
                            .isPresent();
            boolean quiet =
                    state.filter(last -> last.madeBySmelter() && last.lineage().changedIn() < past.lastLoadId())
                                    .isPresent()
                            && !target.wasAltered();
            if (!isRepairable(join)) {
                if (rekeyed) {
                    throw new Failure(
                            join.dimension().name()
                                    + " has new keys, and the stored rows lack the columns to find theirs again. Rebuild this table.");
                }
            } else if (!quiet) {
                repair(join, rekeyed);
            }
        }
    }

    private boolean isRepairable(LookupJoin join) {
        return join.lookup().reads().stream()
                .allMatch(name -> Column.find(landing.written(), name).isPresent());
    }

    private void repair(LookupJoin join, boolean rekeyed) {
        Lookup lookup = join.lookup();
        String stored = "d." + quote(lookup.column());
        if (rekeyed) {
            session.execute(stamp.update(
                    target,
                    Map.of(lookup.column(), String.valueOf(Managed.UNKNOWN)),
                    "",
                    stored + " not in (" + Managed.UNKNOWN + ", " + Managed.CORRUPT + ")"));
        }
        String stale = stored + " = " + Managed.UNKNOWN;
        if (lookup.asOf() != null) {
            // The version that held at the row's time may have been loaded after the row.
            stale = "(%s or (%s not in (%d, %s) and d.%s is not null and coalesce(%s, %d) > %d))"
                    .formatted(
                            stale,
                            stored,
                            Managed.CORRUPT,
                            join.key(),
                            quote(lookup.asOf()),
                            join.loadId(),
                            Long.MAX_VALUE,
                            past.lastLoadId());
        }
        repaired.put(
                lookup.column(),
                session.execute(stamp.update(
                        target,
                        Map.of(lookup.column(), join.key()),
                        join.members(),
                        join.matches("d") + " and " + stale)));
    }

    boolean repairedAny() {
        return repaired.values().stream().anyMatch(rows -> rows > 0);
    }

    /** Resolves the lookups into the table itself, and counts how they all went. */
    List<LookupCounts> finish(Consumer<String> warn) {
        if (joins.isEmpty()) {
            return List.of();
        }
        joins.stream().filter(join -> isOfItself(table, join.lookup())).forEach(this::resolveWithinTable);
        String counts = joins.stream()
                .flatMap(join -> Stream.of(Managed.UNKNOWN, Managed.CORRUPT)
                        .map(member ->
                                "count(case when " + quote(join.lookup().column()) + " = " + member + " then 1 end)"))
                .collect(joining(", "));
        String written = Managed.isRealMember(table)
                + (target.isSmelters() ? " and " + Stamp.LOAD_ID + " = " + stamp.loadId() : "");
        return session.first("select " + counts + " from " + target.name().quoted() + " where " + written, row -> {
                    List<LookupCounts> all = new ArrayList<>();
                    for (LookupJoin join : joins) {
                        String column = join.lookup().column();
                        long unknown = row.getLong(2 * all.size() + 1);
                        if (unknown > 0 && !table.isFlushed() && !isRepairable(join)) {
                            warn.accept("Rows at -1 in '" + column
                                    + "' cannot be repaired later, because what they match on has store: false.");
                        }
                        all.add(new LookupCounts(
                                column, unknown, row.getLong(2 * all.size() + 2), repaired.getOrDefault(column, 0L)));
                    }
                    return all;
                })
                .orElseThrow();
    }

    /** Ended versions keep the member that they had. */
    private void resolveWithinTable(LookupJoin join) {
        if (!isRepairable(join)) {
            throw new PlacedFailure(
                    join.lookup().dimension().place(),
                    "A table looks itself up by its stored columns. Remove 'store: false' from "
                            + join.lookup().reads() + ".");
        }
        String id = quote(requireNonNull(table.dimension().surrogateKey()));
        String column = quote(join.lookup().column());
        String open = join.lookup().asOf() != null
                ? "1 = 1"
                : "(" + Managed.isLatest(session.dialect(), table.isVersioned(), false) + " or " + column + " = "
                        + Managed.UNKNOWN + ")";
        Query resolved = Query.of("select * from " + target.name().quoted() + " where " + Managed.isRealMember(table)
                        + " and " + open)
                .select(
                        "t." + id + " as _sm_id, " + key(join, found(join)) + " as _sm_key",
                        "left join " + join.members() + " on " + join.matches("t"));
        session.execute(stamp.update(
                target,
                Map.of(join.lookup().column(), "_sm_key"),
                resolved.from(),
                "d." + id + " = _sm_id and d." + column + " <> _sm_key"));
    }
}
