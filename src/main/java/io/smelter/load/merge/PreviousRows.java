package io.smelter.load.merge;

import static io.smelter.error.Message.safe;
import static io.smelter.load.merge.LateRows.FLOOR;
import static io.smelter.load.merge.LateRows.LATE;
import static io.smelter.load.merge.LateRows.STORED_TIME;
import static io.smelter.load.table.Conditions.asNumber;
import static io.smelter.load.table.Conditions.choice;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.Precedence;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Validity;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;

/**
 * Joins each accepted row to the row before it, so that {@link Classifier} can compare the two.
 *
 * <ol>
 *   <li>Each row is left-joined to its key's latest stored row, which gives its {@link #STATE} and its previous values.
 *       {@link LateRows} flags the late ones. If only a key's last row counts, that is all, and its change takes effect
 *       at the time of the load.
 *   <li>If every change counts, window functions order each key's rows by {@code changed_at}. The first is compared
 *       with the stored row, and each other with the row before it. Late rows have a partition of their own.
 *   <li>In a table with versions, such a change takes effect ({@link #AT}) at its {@code changed_at}, or at the time of
 *       the load if the stored history has already passed that.
 * </ol>
 */
final class PreviousRows {
    /** What the previous row is: {@link #ABSENT}, {@link #LIVE} or {@link #DELETED}. */
    static final String STATE = Trace.PREFIX + "state";

    static final int ABSENT = 0;
    static final int LIVE = 1;
    static final int DELETED = 2;
    /** The row's position among those of its key, from 1. */
    static final String SEQUENCE = Trace.PREFIX + "sequence";
    /** When the change takes effect. */
    static final String AT = Trace.PREFIX + "at";
    /** 1 if its {@code changed_at} is not the stored one. */
    static final String RETIMED = Trace.PREFIX + "retimed";

    private static final String HAS_NO_TIME = DeleteReason.hasNoEventTime(Trace.DELETED);
    /** The row's own time in UTC, if the change can take effect then. */
    private static final String OWN_TIME = Trace.PREFIX + "own_time";

    private final StoredRows stored;
    private final Table table;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private final ColumnPolicies policies;
    private final LateRows lateRows;
    private final Lookups lookups;

    PreviousRows(StoredRows stored, ColumnPolicies policies, LateRows lateRows, Lookups lookups) {
        this.stored = stored;
        this.table = stored.target().table();
        this.mapping = stored.mapping();
        this.dialect = stored.dialect();
        this.policies = policies;
        this.lateRows = lateRows;
        this.lookups = lookups;
    }

    Query join(Query accepted) {
        Query rows = joinStored(accepted);
        return Precedence.keepsEveryChange(table)
                ? joinWithinBatch(withFinalLookupKeys(rows))
                : rows.select("t.*, 1 as " + SEQUENCE + ", " + loadTime() + " as " + AT);
    }

    private Query joinStored(Query accepted) {
        String absent = "d." + mapping.key().get(0).quoted() + " is null";
        List<String> columns = new ArrayList<>();
        for (Column column : mapping.writtenColumns()) {
            // All versions of a loose key keep the text that it was first stored with.
            String value = mapping.keyComparison(dialect).isLoose(column)
                    ? choice(
                            absent,
                            inDefaultCollation("t." + column.quoted(), column),
                            inDefaultCollation("d." + column.quoted(), column))
                    : lookups.valueGivenStoredRow(column);
            columns.add(value + " as " + column.quoted());
            lookups.keepsKey(column)
                    .filter(keeps -> Precedence.keepsEveryChange(table))
                    .ifPresent(keeps -> {
                        columns.add("t." + column.quoted() + " as " + foundKey(column));
                        columns.add(choice("t." + Trace.DELETED + " is not null or (" + keeps + ")", "0", "1") + " as "
                                + changesMember(column));
                    });
        }
        columns.add("t." + Trace.DELETED);
        columns.add("case when %s then %d when %s then %d else %d end as %s"
                .formatted(absent, ABSENT, stored.isDeleted(), DELETED, LIVE, STATE));
        columns.add(asNumber(stored.differIn(policies.changedAt().stream().toList())) + " as " + RETIMED);
        for (Column column : policies.attributes(Scd.FIXED)) {
            String first = choice(absent, inDefaultCollation("t." + column.quoted(), column), "d." + column.quoted());
            columns.add(first + " as " + policies.before(column));
        }
        for (Column column : compared()) {
            columns.add("d." + column.quoted() + " as " + policies.before(column));
        }
        for (Column column : policies.attributes(Scd.WITH_PREVIOUS)) {
            columns.add("d." + stored.target().quote(SystemColumns.previous(column.name())) + " as "
                    + policies.storedPrevious(column));
        }
        return lateRows.flag(accepted, columns);
    }

    /** Adds each lookup's final key. Once a row names another member, the rows after it do not keep the stored key. */
    private Query withFinalLookupKeys(Query rows) {
        String keys = mapping.writtenColumns().stream()
                .filter(column -> lookups.keepsKey(column).isPresent())
                .map(column -> ", case when max(%s) over (%s%s rows unbounded preceding) = 1 then %s else %s end as %s"
                        .formatted(
                                changesMember(column),
                                partitionByKey(),
                                orderByTime(),
                                foundKey(column),
                                column.quoted(),
                                finalValue(column)))
                .collect(joining());
        return keys.isEmpty() ? rows : rows.select("t.*" + keys);
    }

    private String foundKey(Column column) {
        return Trace.PREFIX + "found" + mapping.writtenColumns().indexOf(column);
    }

    private String changesMember(Column column) {
        return Trace.PREFIX + "leaves" + mapping.writtenColumns().indexOf(column);
    }

    private String finalValue(Column column) {
        return lookups.keepsKey(column).isPresent()
                ? Trace.PREFIX + "final" + mapping.writtenColumns().indexOf(column)
                : column.quoted();
    }

    /** Partitions by key. Late rows are kept apart, so that none of them becomes the previous row of a timely one. */
    private String partitionByKey() {
        return policies.partitionByKey() + ", " + LATE;
    }

    /** Orders a key's rows. Only a delete with no time can have a null here, and the first term puts that last. */
    private String orderByTime() {
        return " order by " + asNumber(HAS_NO_TIME) + ", "
                + policies.changedAt().orElseThrow().quoted();
    }

    private Query joinWithinBatch(Query rows) {

        String overKey = " over (" + partitionByKey() + orderByTime() + ")";
        // A delete's values mean nothing, so a row is compared with the last one that was no delete.
        String overSameKind =
                " over (" + partitionByKey() + ", " + asNumber(Trace.DELETED + " is null") + orderByTime() + ")";
        String isFirst = "row_number()" + overKey + " = 1";
        String isFirstOfKind = "row_number()" + overSameKind + " = 1";
        String followsOnlyAbsentDeletes =
                STATE + " = " + ABSENT + " and " + Trace.DELETED + " is null and " + isFirstOfKind;

        List<String> columns = new ArrayList<>(List.of(Trace.DELETED, LATE, RETIMED, STORED_TIME));
        for (Column column : mapping.writtenColumns()) {
            columns.add(
                    mapping.keyComparison(dialect).isLoose(column)
                            ? "first_value(%1$s)%2$s as %1$s".formatted(column.quoted(), overKey)
                            : finalValue(column) + " as " + column.quoted());
        }
        columns.add("row_number()" + overKey + " as " + SEQUENCE);
        columns.add("case when %s or (%s) then %s when lag(%s)%s is null then %d else %d end as %3$s"
                .formatted(isFirst, followsOnlyAbsentDeletes, STATE, Trace.DELETED, overKey, LIVE, DELETED));
        columns.add((table.isVersioned() ? effectiveTime() : loadTime()) + " as " + AT);
        for (Column column : policies.attributes(Scd.FIXED)) {
            columns.add("first_value(%1$s)%2$s as %1$s".formatted(policies.before(column), overSameKind));
        }
        for (Column column : compared()) {
            String before = policies.before(column);
            columns.add(choice(
                            isFirstOfKind,
                            inDefaultCollation(before, column),
                            "lag(" + finalValue(column) + ")" + overSameKind)
                    + " as " + before);
        }
        policies.attributes(Scd.WITH_PREVIOUS).forEach(column -> columns.add(policies.storedPrevious(column)));
        // T-SQL allows no window inside another, so the time has a select of its own.
        Query timed = table.isVersioned() ? rows.select("t.*, " + ownTime() + " as " + OWN_TIME) : rows;
        return timed.select(String.join(", ", columns));
    }

    private List<Column> compared() {
        return policies.attributes(Scd.OVERWRITTEN, Scd.VERSIONED, Scd.WITH_PREVIOUS);
    }

    /**
     * Gives a value the default collation. The batch's and the table's may differ, and one {@code case} cannot mix
     * them.
     */
    private String inDefaultCollation(String value, Column column) {
        return dialect.inDefaultCollation(value, column.type());
    }

    /**
     * Gives SQL for the row's own time, or for null if the change cannot take effect then. It cannot if the time has
     * not moved on from the stored one, or if the stored history has passed it, as after a delete at load time.
     */
    private String ownTime() {
        Column changedAt = policies.changedAt().orElseThrow();
        String own = Conditions.greatest(asTimestamp(changedAt), dialect.literal(Validity.BEGINNING));
        String isUnusable = "%s or %s < %s or %s <= %s"
                .formatted(HAS_NO_TIME, own, FLOOR, changedAt.quoted(), LateRows.SETTLED_TIME);
        if (lateRows.hasFutureVersions()) {
            // A stored row from the future keeps its time only if it comes again after new rows of its key.
            isUnusable += " or (%s = %s and count(*) over (%s) = 1)"
                    .formatted(changedAt.quoted(), STORED_TIME, partitionByKey());
        }
        return choice(isUnusable, "null", own);
    }

    /**
     * Gives SQL for {@link #AT}. A change with no usable time happens when it is loaded, but keeps its place among its
     * key's changes: a delete with no time comes after them, even if they lie in the future, and any other row before
     * them.
     */
    private String effectiveTime() {
        String ofOthers = "(" + OWN_TIME + ") over (" + partitionByKey() + ")";
        return "coalesce(%s, %s)"
                .formatted(
                        OWN_TIME,
                        choice(
                                HAS_NO_TIME,
                                Conditions.greatest("max" + ofOthers, loadTime()),
                                Conditions.least("min" + ofOthers, loadTime())));
    }

    /**
     * Gives SQL for the load's time, or for {@link LateRows#FLOOR} if that is later, so that no version ends before it
     * starts.
     */
    private String loadTime() {
        return Conditions.greatest(FLOOR, stored.stamp().time(dialect));
    }

    private String asTimestamp(Column changedAt) {
        if (!changedAt.type().hasDate()) {
            throw new Failure(
                    ErrorCode.TYPE_MISMATCH,
                    "Versions start at 'changed_at', and '{}' is {}. Declare it as a date or a timestamp.",
                    safe(changedAt.name()),
                    changedAt.type());
        }
        return dialect.inUtc(changedAt.quoted(), changedAt.type());
    }
}
