package io.smelter.load.table;

import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Changes a table's stored rows (alias {@code d}) by the keys of other rows (alias {@code t}). */
public record StoredRows(Session session, Target target, ColumnMapping mapping, Stamp stamp) {
    public Dialect dialect() {
        return session.dialect();
    }

    /**
     * Gives a condition that matches real members by key. Where the key cannot be null, the members -1 and -2 have one
     * that a real member may share.
     */
    public String sameKey() {
        return mapping.sameKey(dialect(), "d", "t") + " and " + target.isRealMember();
    }

    /** Gives a left join from each row to the latest stored row of its key. */
    public String leftJoin() {
        return "left join (" + target.latestRows().sql() + ") d on " + mapping.sameKey(dialect(), "d", "t");
    }

    /** Gives a condition that one of these rows has the stored row's key. */
    public String hasKeyIn(Query rows) {
        return "exists (select 1 from " + rows.from() + " where " + mapping.sameKey(dialect(), "d", "t") + ")";
    }

    /** Gives a condition that the stored row is its key's current version. */
    public String isCurrent() {
        return validity().isCurrent("d.");
    }

    public Validity validity() {
        return target.validity();
    }

    /** Gives a condition that the stored row is flagged as deleted. */
    public String isDeleted() {
        return target.flagsDeletes() ? validity().isDeleted("d.", true) : Conditions.NEVER;
    }

    /** Updates and stamps the stored rows that meet the condition, each from the one row of its key, and counts them. */
    public long update(Map<String, String> assignments, Query onePerKey, String condition) {
        return session.execute(
                stamp.update(target, assignments, onePerKey.from(), sameKey() + " and (" + condition + ")"));
    }

    public long updateWhere(String condition, Map<String, String> assignments) {
        return session.execute(stamp.update(target, assignments, "", condition + " and " + target.isRealMember()));
    }

    /** Deletes the rows of a table that has no versions, or flags them. */
    public long delete(String condition) {
        return target.flagsDeletes()
                ? updateWhere(
                        condition + " and not (" + isDeleted() + ")", validity().settingDeleted(true))
                : session.execute(dialect().delete(target.quoted(), condition));
    }

    /** Gives the assignments that end a version. */
    public Map<String, String> closingAssignments(String time, String isDeleted) {
        Map<String, String> assignments = new LinkedHashMap<>();
        assignments.put(validity().names().validTo(), time);
        assignments.putAll(validity().settingCurrent(dialect().truth(false)));
        if (target.flagsDeletes()) {
            assignments.put(validity().names().isDeleted(), isDeleted);
        }
        return assignments;
    }

    /** Gives a condition that the two rows differ in any of these columns. */
    public String differIn(List<Column> columns) {
        return Conditions.any(columns.stream()
                .map(column -> dialect().differs("d." + column.quoted(), "t." + column.quoted(), column.type())));
    }

    public static Map<String, String> copyAssignments(List<Column> columns) {
        Map<String, String> assignments = new LinkedHashMap<>();
        columns.forEach(column -> assignments.put(column.name(), "t." + column.quoted()));
        return assignments;
    }
}
