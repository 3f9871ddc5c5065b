package io.smelter.load.merge;

import static io.smelter.load.merge.PreviousRows.AT;
import static io.smelter.load.table.Conditions.asNumber;
import static io.smelter.load.table.Conditions.choice;
import static io.smelter.load.table.StoredRows.copyAssignments;
import static java.util.stream.Collectors.joining;

import io.smelter.load.stage.DeleteReason;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.KeyComparison;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Validity;
import io.smelter.project.Scd;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes type 2 history, such that the versions of a key never overlap.
 *
 * <ol>
 *   <li>Stored versions in the future are moved back to the first change that overtakes them.
 *   <li>The latest stored version takes the {@code changed_at} of the last row that belongs to it.
 *   <li>A key that returns loses its deleted flag.
 *   <li>The rows that start or end a version are the key's boundaries. The current version ends at the first of them.
 *   <li>Each boundary that is not a delete is inserted as a version that lasts until the next one. A key's first
 *       version starts in 1900.
 * </ol>
 */
record VersionWriter(
        StoredRows stored, Inserter inserter, ColumnPolicies policies, ChangeSet changes, LateRows lateRows) {
    private static final Action[] OPENING = {Action.INSERT, Action.VERSION};
    /** Which of its key's new versions a row belongs to; 0 is the stored one. */
    private static final String NUMBER = Trace.PREFIX + "version";
    /** The {@code changed_at} of the version's last row, which is the same however the rows are cut into batches. */
    private static final String LAST_CHANGED_AT = Trace.PREFIX + "last_changed_at";

    private static final String POSITION = Trace.PREFIX + "place";
    private static final String NEXT_AT = Trace.PREFIX + "next_at";
    private static final String NEXT_ACTION = Trace.PREFIX + "next_action";
    private static final String ACTION_AFTER_NEXT = Trace.PREFIX + "action_after_next";

    /** Writes the versions, and counts the stored ones whose {@code changed_at} changed. */
    long write() {
        if (lateRows.hasFutureVersions()) {
            moveBackFutureVersions();
        }
        long retimed = policies.changedAt().map(this::storeLastChangedAt).orElse(0L);
        if (changes.returns() > 0) {
            stored.updateWhere(
                    stored.isDeleted() + " and " + stored.hasKeyIn(changes.with(Action.VERSION)),
                    stored.validity().settingDeleted(false));
        }
        if (changes.include(Action.VERSION, Action.DELETE)) {
            String staysDeleted = Action.isAny(Action.DELETE) + " and " + NEXT_ACTION + " is null";
            stored.update(
                    stored.closingAssignments(AT, asBoolean(staysDeleted)),
                    boundaries().select("*", "where " + POSITION + " = 1"),
                    stored.isCurrent());
        }
        if (changes.include(OPENING)) {
            inserter.insert(newVersions());
        }
        return retimed;
    }

    /**
     * Moves future starts and ends back to the change that overtakes them. That may leave a version that is valid at no
     * time. It stays, because facts may have its key.
     */
    private void moveBackFutureVersions() {
        KeyComparison keys = stored.mapping().keyComparison(stored.dialect());
        List<Column> key = stored.mapping().key();
        Query overtaking = changes.without(Action.LATE)
                .select(
                        "%s, min(%s) as %2$s".formatted(keys.values(key), AT),
                        "where %s or %s < %s group by %s"
                                .formatted(
                                        Action.isAny(Action.VERSION, Action.DELETE),
                                        policies.changedAt().orElseThrow().quoted(),
                                        LateRows.STORED_TIME,
                                        keys.grouping(key)));
        moveBack(stored, overtaking, AT);
    }

    /**
     * Moves future versions back to now, for the keys whose current row meets the condition and is about to be closed
     * as missing. Otherwise the version before would stay valid until the future one starts.
     */
    static void cancelFuture(StoredRows stored, String condition) {
        String changedAt = stored.target().table().dimension().changedAt();
        if (changedAt == null) {
            return;
        }
        String horizon =
                stored.mapping().futureRows().horizonInUtc(stored.mapping().column(changedAt));
        Query planned = Query.of("select %s from %s d where d.%s > %s and %s and %s"
                .formatted(
                        Column.list(stored.mapping().key()),
                        stored.target().quoted(),
                        stored.validity().from(),
                        horizon,
                        stored.isCurrent(),
                        condition));
        if (stored.session().exists(planned)) {
            moveBack(stored, planned, stored.stamp().time(stored.dialect()));
        }
    }

    /** Makes the versions of these keys start and end no later than the time, which may be a column of the query. */
    private static void moveBack(StoredRows stored, Query onePerKey, String time) {
        String start = "d." + stored.validity().from();
        String end = "d." + stored.validity().to();
        String endsLater = "not (" + stored.isCurrent() + ") and " + end + " > " + time;
        Map<String, String> assignments = new LinkedHashMap<>();
        assignments.put(stored.validity().names().validFrom(), Conditions.least(start, time));
        assignments.put(stored.validity().names().validTo(), choice(endsLater, time, end));
        stored.update(assignments, onePerKey, start + " > " + time + " or (" + endsLater + ")");
    }

    /** Selects the rows that are not late, each with the {@link #NUMBER} of its version. */
    private Query numbered() {
        return changes.without(Action.LATE)
                .select("t.*, sum(%s) over (%s rows unbounded preceding) as %s"
                        .formatted(asNumber(Action.isAny(OPENING)), changes.inSequence(), NUMBER));
    }

    /** Selects the rows at which a version starts or ends, each with the time and the actions that follow it. */
    private Query boundaries() {
        Query rows = policies.changedAt()
                .map(at -> numbered()
                        .select("t.*, max(case when not (%s) then %s end) over (%s, %s) as %s"
                                .formatted(
                                        DeleteReason.hasNoEventTime(Trace.DELETED),
                                        at.quoted(),
                                        changes.partitionByKey(),
                                        NUMBER,
                                        LAST_CHANGED_AT)))
                .orElseGet(() -> changes.without(Action.LATE));
        String over = " over (" + changes.inSequence() + ") as ";
        return rows.select(
                String.join(
                        ", ",
                        "t.*",
                        "row_number()" + over + POSITION,
                        "lead(" + AT + ")" + over + NEXT_AT,
                        "lead(" + Action.COLUMN + ")" + over + NEXT_ACTION,
                        "lead(" + Action.COLUMN + ", 2)" + over + ACTION_AFTER_NEXT),
                "where " + Action.isAny(Action.INSERT, Action.VERSION, Action.DELETE));
    }

    private Relation newVersions() {
        Dialect dialect = stored.dialect();
        ColumnMapping mapping = stored.mapping();
        Map<String, String> values = new LinkedHashMap<>();
        mapping.writtenColumns().forEach(column -> values.put(column.name(), column.quoted()));
        policies.changedAt().ifPresent(column -> values.put(column.name(), LAST_CHANGED_AT));
        policies.attributes(Scd.FIXED).forEach(column -> values.put(column.name(), policies.before(column)));
        policies.attributes(Scd.WITH_PREVIOUS)
                .forEach(column -> values.put(SystemColumns.previous(column.name()), policies.storedPrevious(column)));
        values.put(
                stored.validity().names().validFrom(),
                choice(Action.isAny(Action.INSERT), dialect.literal(Validity.BEGINNING), AT));
        values.put(
                stored.validity().names().validTo(),
                "coalesce(" + NEXT_AT + ", "
                        + stored.validity().openEnd(stored.target().openEnd()) + ")");
        values.putAll(stored.validity().settingCurrent(asBoolean(NEXT_ACTION + " is null")));
        if (stored.target().flagsDeletes()) {
            values.put(
                    stored.validity().names().isDeleted(),
                    asBoolean(NEXT_ACTION + " = " + Action.DELETE.sql() + " and " + ACTION_AFTER_NEXT + " is null"));
        }
        String selectList = values.entrySet().stream()
                .map(value -> value.getValue() + " as " + stored.target().quote(value.getKey()))
                .collect(joining(", "));
        return new Relation(
                stored.session(),
                boundaries().select(selectList, "where " + Action.isAny(OPENING)),
                values.keySet().stream()
                        .map(name -> Column.find(mapping.tableColumns(), name).orElseThrow())
                        .toList());
    }

    /**
     * Gives the stored version the {@code changed_at} of its last row, by which later loads tell which rows are late.
     */
    private long storeLastChangedAt(Column changedAt) {
        if (!changes.include(Action.RETIME, Action.UPDATE, Action.DELETE, Action.DELETE_ABSENT)) {
            return 0;
        }
        Query ofStored = DeleteReason.withEventTime(numbered()).select("*", "where " + NUMBER + " = 0");
        String isLatest = stored.validity().isLatest(stored.target().flagsDeletes());
        return stored.update(
                copyAssignments(List.of(changedAt)),
                changes.lastOfEachKey(ofStored),
                isLatest + " and " + stored.differIn(List.of(changedAt)));
    }

    private String asBoolean(String condition) {
        return stored.dialect().cast(asNumber(condition), SqlType.BOOLEAN);
    }
}
