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
import io.smelter.load.table.Validity;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides which rows of a batch are late, and from what time each key's stored history can still change.
 *
 * <p>A row is late if it is older than its key's stored row by the {@link ColumnPolicies#ordering} columns, where null
 * is oldest. There are two exceptions. If the batch wins, its last row for each key is never late. And a stored row
 * from the future makes no row late: the batch is then compared with the part of the key's history that lies in the
 * past.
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
    /** The latest {@code changed_at}, even a future one, among the versions that have started. */
    private static final String COVERED_TIME = Trace.PREFIX + "covered_time";

    private final StoredRows stored;
    private final Table table;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private final FutureRows future;
    private final ColumnPolicies policies;
    private final boolean batchWins;
    private final boolean keepsEveryChange;
    private final boolean hasFutureRows;

    LateRows(StoredRows stored, ColumnPolicies policies, Query accepted, boolean batchWins) {
        this.stored = stored;
        this.table = stored.target().table();
        this.mapping = stored.mapping();
        this.dialect = stored.dialect();
        this.future = mapping.futureRows();
        this.policies = policies;
        this.batchWins = batchWins && !stored.target().startsEmpty();
        this.keepsEveryChange = Precedence.keepsEveryChange(table);
        this.hasFutureRows = keepsEveryChange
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

    /** Says whether stored versions of the batch's keys may start or end in the future. */
    boolean hasFutureVersions() {
        return hasFutureRows && table.isVersioned();
    }

    /**
     * Joins each row to its stored row, and selects the given columns and this class's own.
     *
     * @param columns a select list over each row ({@code t}) and its key's stored row ({@code d})
     */
    Query flag(Query accepted, List<String> columns) {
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
        if (hasFutureVersions()) {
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
        String beginning = dialect.literal(Validity.BEGINNING);
        return table.isVersioned()
                ? "coalesce(%s, %s)"
                        .formatted(
                                choice(
                                        stored.isDeleted(),
                                        "d." + stored.validity().to(),
                                        "d." + stored.validity().from()),
                                beginning)
                : beginning;
    }

    private String isOlder(List<Column> ordering) {
        if (ordering.isEmpty() || table.has(WriteTrait.INSERTS_ONLY)) {
            return Conditions.NEVER;
        }
        Column column = ordering.get(0);
        // Where every change counts, a future changed_at is left to countsThoughOlder, which sees the key's other rows.
        String storedYields =
                keepsEveryChange && column.equals(changedAt()) ? Conditions.NEVER : future.isFuture("d", column);
        return "(t.%1$s < d.%1$s and not (%2$s)) or (t.%1$s is null and d.%1$s is not null) or (t.%1$s = d.%1$s and (%3$s))"
                .formatted(column.quoted(), storedYields, isOlder(ordering.subList(1, ordering.size())));
    }

    /**
     * Selects each key's {@link #FLOOR}, {@link #SETTLED_TIME} and {@link #COVERED_TIME}, without its future versions.
     */
    private Query pastOfEachKey() {
        Column time = changedAt();
        KeyComparison keys = mapping.keyComparison(dialect);
        String horizon = future.horizonInUtc(time);
        String hasBegun = stored.validity().from() + " <= " + horizon;
        String lastBoundary = "case when %s <= %s then %1$s when %s then %s else %s end"
                .formatted(
                        stored.validity().to(),
                        horizon,
                        hasBegun,
                        stored.validity().from(),
                        dialect.literal(Validity.BEGINNING));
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
                                                stored.validity().from(),
                                                stored.validity().to(),
                                                time.quoted(),
                                                COVERED_TIME)),
                        "where " + stored.target().isRealMember() + " group by " + keys.grouping(mapping.key()));
    }

    /** Gives a condition for the two exceptions, in which a row that is older than the stored one is not late. */
    private String countsThoughOlder() {
        String time = changedAt().quoted();
        String lastTime = "max(" + time + ") over (" + policies.partitionByKey() + ")";
        String isLast = time + " = " + lastTime;
        List<String> cases = new ArrayList<>(List.of(batchWins ? isLast : Conditions.NEVER));
        String storedYields = STORED_IS_FUTURE + " = 1 and " + time + " < " + STORED_TIME;
        String isNotFuture = "not (" + future.isFuture("t", changedAt()) + ")";
        if (hasFutureVersions()) {
            // If the batch has the future row too, its earlier rows that a version covers are only read again.
            String isNew = "%s and %s and (%s < %s or %s)"
                    .formatted(
                            isNotFuture, timeIs(">", SETTLED_TIME), lastTime, STORED_TIME, timeIs(">", COVERED_TIME));
            cases.add(storedYields + " and " + isNew);
            cases.add(storedYields + " and " + isLast + " and " + timeIs(">=", SETTLED_TIME));
        } else if (hasFutureRows) {
            cases.add(storedYields + " and (" + isNotFuture + " or " + isLast + ")");
        }
        return Conditions.any(cases.stream());
    }

    /** Gives a comparison of the row's time with a bound, which is also true if the bound is null. */
    private String timeIs(String operator, String bound) {
        return "(%1$s is null or %2$s %3$s %1$s)".formatted(bound, changedAt().quoted(), operator);
    }
}
