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
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;

/**
 * Sets each accepted row beside what came before it: the stored row, or, where every change in a batch counts, its key's
 * previous row in the batch.
 */
final class PreviousRows {
    /** What came before: no row, a live one, or a deleted one. */
    static final String STATE = Trace.PREFIX + "state";

    static final int ABSENT = 0;
    static final int LIVE = 1;
    static final int DELETED = 2;
    /** The row's place among those of its key. */
    static final String SEQUENCE = Trace.PREFIX + "sequence";
    /** When the change takes effect. */
    static final String AT = Trace.PREFIX + "at";
    /** 1 if its {@code changed_at} is not the stored one. */
    static final String RETIMED = Trace.PREFIX + "retimed";

    private static final String TIMELESS = DeleteReason.hasNoEventTime(Trace.DELETED);
    /** The row's own time in UTC, if the change can take effect then. */
    private static final String OWN_TIME = Trace.PREFIX + "own_time";

    private final StoredRows stored;
    private final Table table;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private final ColumnPolicies policies;
    private final LateRows lateness;
    private final Lookups lookups;

    PreviousRows(StoredRows stored, ColumnPolicies policies, LateRows lateness, Lookups lookups) {
        this.stored = stored;
        this.table = stored.target().table();
        this.mapping = stored.mapping();
        this.dialect = stored.dialect();
        this.policies = policies;
        this.lateness = lateness;
        this.lookups = lookups;
    }

    Query beside(Query accepted) {
        Query rows = besideStored(accepted);
        return Precedence.keepsEveryChange(table)
                ? besideEachOther(withKeysOnceLeft(rows))
                : rows.select("t.*, 1 as " + SEQUENCE + ", " + whenLoaded() + " as " + AT);
    }

    private Query besideStored(Query accepted) {
        String absent = "d." + mapping.key().get(0).quoted() + " is null";
        List<String> columns = new ArrayList<>();
        for (Column column : mapping.writtenColumns()) {
            // All versions of a key keep its first spelling.
            String value = mapping.keyComparison(dialect).isLoose(column)
                    ? choice(absent, mixable("t." + column.quoted(), column), mixable("d." + column.quoted(), column))
                    : lookups.valueBesideStored(column);
            columns.add(value + " as " + column.quoted());
            lookups.keepsKey(column)
                    .filter(keeps -> Precedence.keepsEveryChange(table))
                    .ifPresent(keeps -> {
                        columns.add("t." + column.quoted() + " as " + foundKey(column));
                        columns.add(choice("t." + Trace.DELETED + " is not null or (" + keeps + ")", "0", "1") + " as "
                                + leavesKey(column));
                    });
        }
        columns.add("t." + Trace.DELETED);
        columns.add("case when %s then %d when %s then %d else %d end as %s"
                .formatted(absent, ABSENT, stored.isDeleted(), DELETED, LIVE, STATE));
        columns.add(asNumber(stored.differIn(policies.changedAt().stream().toList())) + " as " + RETIMED);
        for (Column column : policies.attributes(Scd.FIXED)) {
            String first = choice(absent, mixable("t." + column.quoted(), column), "d." + column.quoted());
            columns.add(first + " as " + policies.before(column));
        }
        for (Column column : compared()) {
            columns.add("d." + column.quoted() + " as " + policies.before(column));
        }
        for (Column column : policies.attributes(Scd.WITH_PREVIOUS)) {
            columns.add("d." + stored.dialect().quote(SystemColumns.previous(column.name())) + " as "
                    + policies.storedPrevious(column));
        }
        return lateness.judge(accepted, columns);
    }

    /** Adds each lookup's final key: once a row has left the stored member, those after it keep no stored key. */
    private Query withKeysOnceLeft(Query rows) {
        String keys = mapping.writtenColumns().stream()
                .filter(column -> lookups.keepsKey(column).isPresent())
                .map(column -> ", case when max(%s) over (%s%s rows unbounded preceding) = 1 then %s else %s end as %s"
                        .formatted(
                                leavesKey(column),
                                ofKey(),
                                inTime(),
                                foundKey(column),
                                column.quoted(),
                                finalValue(column)))
                .collect(joining());
        return keys.isEmpty() ? rows : rows.select("t.*" + keys);
    }

    private String foundKey(Column column) {
        return Trace.PREFIX + "found" + mapping.writtenColumns().indexOf(column);
    }

    private String leavesKey(Column column) {
        return Trace.PREFIX + "leaves" + mapping.writtenColumns().indexOf(column);
    }

    private String finalValue(Column column) {
        return lookups.keepsKey(column).isPresent()
                ? Trace.PREFIX + "final" + mapping.writtenColumns().indexOf(column)
                : column.quoted();
    }

    /** Late rows stand apart, so that none of them is another's predecessor. */
    private String ofKey() {
        return "partition by " + mapping.keyComparison(dialect).grouping(mapping.key()) + ", " + LATE;
    }

    private String inTime() {
        return " order by " + asNumber(TIMELESS) + ", "
                + policies.changedAt().orElseThrow().quoted();
    }

    private Query besideEachOther(Query rows) {
        String ofKey = ofKey();
        String inTime = inTime();
        String amongAll = " over (" + ofKey + inTime + ")";
        // A delete's values mean nothing, so a row is compared with the last one that was no delete.
        String amongAlike = " over (" + ofKey + ", " + asNumber(Trace.DELETED + " is null") + inTime + ")";
        String isFirst = "row_number()" + amongAll + " = 1";
        String isFirstAlike = "row_number()" + amongAlike + " = 1";
        String followsOnlyIdleDeletes =
                STATE + " = " + ABSENT + " and " + Trace.DELETED + " is null and " + isFirstAlike;

        List<String> columns = new ArrayList<>(List.of(Trace.DELETED, LATE, RETIMED, STORED_TIME));
        for (Column column : mapping.writtenColumns()) {
            columns.add(
                    mapping.keyComparison(dialect).isLoose(column)
                            ? "first_value(%1$s)%2$s as %1$s".formatted(column.quoted(), amongAll)
                            : finalValue(column) + " as " + column.quoted());
        }
        columns.add("row_number()" + amongAll + " as " + SEQUENCE);
        columns.add("case when %s or (%s) then %s when lag(%s)%s is null then %d else %d end as %3$s"
                .formatted(isFirst, followsOnlyIdleDeletes, STATE, Trace.DELETED, amongAll, LIVE, DELETED));
        columns.add((table.isVersioned() ? takesEffect(ofKey) : whenLoaded()) + " as " + AT);
        for (Column column : policies.attributes(Scd.FIXED)) {
            columns.add("first_value(%1$s)%2$s as %1$s".formatted(policies.before(column), amongAlike));
        }
        for (Column column : compared()) {
            String before = policies.before(column);
            columns.add(choice(isFirstAlike, mixable(before, column), "lag(" + finalValue(column) + ")" + amongAlike)
                    + " as " + before);
        }
        policies.attributes(Scd.WITH_PREVIOUS).forEach(column -> columns.add(policies.storedPrevious(column)));
        // T-SQL allows no window inside another, so the time has a select of its own.
        Query timed = table.isVersioned() ? rows.select("t.*, " + ownTime(ofKey) + " as " + OWN_TIME) : rows;
        return timed.select(String.join(", ", columns));
    }

    private List<Column> compared() {
        return policies.attributes(Scd.OVERWRITTEN, Scd.VERSIONED, Scd.WITH_PREVIOUS);
    }

    /** The batch's text and the table's may have different collations, which one case cannot choose between. */
    private String mixable(String value, Column column) {
        return dialect.inDefaultCollation(value, column.type());
    }

    /**
     * A row cannot take effect at its own time if that has not moved on from what is stored, or if the stored history has
     * already gone past it, as after a delete that happened when it was loaded.
     */
    private String ownTime(String ofKey) {
        Column changedAt = policies.changedAt().orElseThrow();
        String own = Conditions.greatest(asTimestamp(changedAt), dialect.literal(SystemColumns.BEGINNING));
        String isUnusable =
                "%s or %s < %s or %s <= %s".formatted(TIMELESS, own, FLOOR, changedAt.quoted(), LateRows.SETTLED_TIME);
        if (lateness.meetsFutureVersions()) {
            // A stored row from the future keeps its time only if it comes again behind new rows.
            isUnusable += " or (%s = %s and count(*) over (%s) = 1)".formatted(changedAt.quoted(), STORED_TIME, ofKey);
        }
        return choice(isUnusable, "null", own);
    }

    /**
     * A change with no usable time happens when it is loaded, but keeps its place among its key's changes: a delete with
     * no time at all comes after them, even if their clock runs ahead, and any other row before them.
     */
    private String takesEffect(String ofKey) {
        String ofOthers = "(" + OWN_TIME + ") over (" + ofKey + ")";
        return "coalesce(%s, %s)"
                .formatted(
                        OWN_TIME,
                        choice(
                                TIMELESS,
                                Conditions.greatest("max" + ofOthers, whenLoaded()),
                                Conditions.least("min" + ofOthers, whenLoaded())));
    }

    /** A version whose clock runs ahead must not end before it starts. */
    private String whenLoaded() {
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
