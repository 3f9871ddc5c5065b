package io.smelter.load.merge;

import static io.smelter.load.table.Conditions.asNumber;
import static io.smelter.load.table.Conditions.choice;

import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.Precedence;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.FutureRows;
import io.smelter.load.table.KeyComparison;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides which rows of a batch are late, and how much of each key's stored history is settled.
 *
 * <p>A row is late if it is older than its key's stored row, with two exceptions. If the batch's rows win, its last row
 * for each key is never late. And a stored row from the future makes no row late: the batch is then measured against the
 * part of the key's history that lies in the past.
 */
final class LateRows {
    /** 1 if the row is late. */
    static final String LATE = Trace.PREFIX + "late";
    /** The earliest time at which the stored history can still change. */
    static final String FLOOR = Trace.PREFIX + "floor";
    /** The stored row's {@code changed_at}. */
    static final String STORED_TIME = Trace.PREFIX + "stored_time";
    /** The latest {@code changed_at} of the stored history, not counting the future. */
    static final String SETTLED_TIME = Trace.PREFIX + "settled_time";

    private static final String OLDER = Trace.PREFIX + "older";
    private static final String STORED_IS_FUTURE = Trace.PREFIX + "stored_is_future";
    /** The latest {@code changed_at}, be it in the future, that a version which has begun stands for. */
    private static final String COVERED_TIME = Trace.PREFIX + "covered_time";

    private final StoredRows stored;
    private final Table table;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private final FutureRows future;
    private final ColumnPolicies policies;
    private final boolean batchWins;
    private final boolean keepsEveryChange;
    private final boolean meetsFuture;

    LateRows(StoredRows stored, ColumnPolicies policies, Query accepted, boolean batchWins) {
        this.stored = stored;
        this.table = stored.target().table();
        this.mapping = stored.mapping();
        this.dialect = stored.dialect();
        this.future = mapping.futureRows();
        this.policies = policies;
        this.batchWins = batchWins && !stored.target().startsEmpty();
        this.keepsEveryChange = Precedence.keepsEveryChange(table);
        this.meetsFuture = keepsEveryChange
                && !stored.target().startsEmpty()
                && stored.session()
                        .exists(Query.of("select 1 as one from (%s) d where %s and %s"
                                .formatted(
                                        stored.target().latestRows().sql(),
                                        future.isFuture("d", changedAt()),
                                        stored.hasKeyIn(accepted))));
    }

    private Column changedAt() {
        return policies.changedAt().orElseThrow();
    }

    /** Whether stored versions of the batch's keys may start or end in the future. */
    boolean meetsFutureVersions() {
        return meetsFuture && table.isVersioned();
    }

    /**
     * Judges the rows, and adds this class's columns to those given.
     *
     * @param columns a select list over each row (alias {@code t}) and its key's stored row (alias {@code d})
     */
    Query judge(Query accepted, List<String> columns) {
        List<String> all = new ArrayList<>(columns);
        String joins = stored.leftJoin();
        String older = asNumber("not (" + DeleteReason.hasNoEventTime("t." + Trace.DELETED) + ") and ("
                + isOlder(policies.ordering()) + ")");
        if (!keepsEveryChange) {
            all.add(floor() + " as " + FLOOR);
            all.add((batchWins ? "0" : older) + " as " + LATE);
            return accepted.select(String.join(", ", all), joins);
        }
        String storedTime = "d." + changedAt().quoted();
        String isFuture = future.isFuture("d", changedAt());
        all.add(storedTime + " as " + STORED_TIME);
        all.add(asNumber(isFuture) + " as " + STORED_IS_FUTURE);
        if (meetsFutureVersions()) {
            joins += " left join (" + pastOfEachKey().sql() + ") p on " + mapping.sameKey(dialect, "p", "t");
            all.add(choice(isFuture, "p." + FLOOR, floor()) + " as " + FLOOR);
            all.add(choice(isFuture, "p." + SETTLED_TIME, storedTime) + " as " + SETTLED_TIME);
            all.add("p." + COVERED_TIME);
        } else {
            all.add(floor() + " as " + FLOOR);
            all.add(storedTime + " as " + SETTLED_TIME);
        }
        all.add(older + " as " + OLDER);
        return accepted.select(String.join(", ", all), joins)
                .select("t.*, " + choice(countsThoughOlder(), "0", OLDER) + " as " + LATE);
    }

    private String floor() {
        String beginning = dialect.literal(SystemColumns.BEGINNING);
        return table.isVersioned()
                ? "coalesce(%s, %s)"
                        .formatted(
                                choice(
                                        stored.isDeleted(),
                                        "d." + SystemColumns.VALID_TO,
                                        "d." + SystemColumns.VALID_FROM),
                                beginning)
                : beginning;
    }

    private String isOlder(List<Column> ordering) {
        if (ordering.isEmpty() || table.has(WriteTrait.INSERTS_ONLY)) {
            return Conditions.NEVER;
        }
        Column column = ordering.get(0);
        // Where every change counts, what gets past a future time depends on the key's other rows too.
        String givesWay =
                keepsEveryChange && column.equals(changedAt()) ? Conditions.NEVER : future.isFuture("d", column);
        return "(t.%1$s < d.%1$s and not (%2$s)) or (t.%1$s is null and d.%1$s is not null) or (t.%1$s = d.%1$s and (%3$s))"
                .formatted(column.quoted(), givesWay, isOlder(ordering.subList(1, ordering.size())));
    }

    private Query pastOfEachKey() {
        Column time = changedAt();
        KeyComparison keys = mapping.keyComparison(dialect);
        String horizon = future.horizonInUtc(time);
        String hasBegun = SystemColumns.VALID_FROM + " <= " + horizon;
        String lastBoundary = "case when %s <= %s then %1$s when %s then %s else %s end"
                .formatted(
                        SystemColumns.VALID_TO,
                        horizon,
                        hasBegun,
                        SystemColumns.VALID_FROM,
                        dialect.literal(SystemColumns.BEGINNING));
        return Query.allOf(stored.target().quoted())
                .select(
                        String.join(
                                ", ",
                                keys.values(mapping.key()),
                                "max(" + lastBoundary + ") as " + FLOOR,
                                "max(case when not (%s) then %s end) as %s"
                                        .formatted(future.isFuture("t", time), time.quoted(), SETTLED_TIME),
                                "max(case when %s and %s < %s then %s end) as %s"
                                        .formatted(
                                                hasBegun,
                                                SystemColumns.VALID_FROM,
                                                SystemColumns.VALID_TO,
                                                time.quoted(),
                                                COVERED_TIME)),
                        "where " + stored.target().isRealMember() + " group by " + keys.grouping(mapping.key()));
    }

    private String countsThoughOlder() {
        String time = changedAt().quoted();
        String lastTime = "max(" + time + ") over (partition by "
                + mapping.keyComparison(dialect).grouping(mapping.key()) + ")";
        String isLast = time + " = " + lastTime;
        List<String> cases = new ArrayList<>(List.of(batchWins ? isLast : Conditions.NEVER));
        String givesWay = STORED_IS_FUTURE + " = 1 and " + time + " < " + STORED_TIME;
        String isPresent = "not (" + future.isFuture("t", changedAt()) + ")";
        if (meetsFutureVersions()) {
            // While the batch has the future row too, the rows before it that a version stands for are only read again.
            String isNews = "%s and %s and (%s < %s or %s)"
                    .formatted(isPresent, timeIs(">", SETTLED_TIME), lastTime, STORED_TIME, timeIs(">", COVERED_TIME));
            cases.add(givesWay + " and " + isNews);
            cases.add(givesWay + " and " + isLast + " and " + timeIs(">=", SETTLED_TIME));
        } else if (meetsFuture) {
            cases.add(givesWay + " and (" + isPresent + " or " + isLast + ")");
        }
        return Conditions.any(cases.stream());
    }

    /** A comparison of the row's time with a bound, which holds too if there is no bound. */
    private String timeIs(String operator, String bound) {
        return "(%1$s is null or %2$s %3$s %1$s)".formatted(bound, changedAt().quoted(), operator);
    }
}
