package io.smelter.load;

import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Changes a table's stored rows (alias {@code d}) by the keys of other rows (alias {@code t}). */
record StoredRows(Session session, Target target, Landing landing, Stamp stamp) {
    Dialect dialect() {
        return session.dialect();
    }

    /** Where the key cannot be null, members -1 and -2 have one that a real member may share. */
    String sameKey() {
        return landing.sameKey(dialect(), "d", "t") + " and " + Managed.isRealMember(target.table());
    }

    /** A join that sets each row beside its key's last stored row, if it has one. */
    String leftJoin() {
        return "left join (" + target.latestRows().sql() + ") d on " + landing.sameKey(dialect(), "d", "t");
    }

    /** A condition that the stored row's key is among these rows'. */
    String hasKeyIn(Query rows) {
        return "exists (select 1 from " + rows.from() + " where " + landing.sameKey(dialect(), "d", "t") + ")";
    }

    /** A condition on one of the stored row's flags. */
    String has(String flag) {
        return "d." + flag + " = " + dialect().truth(true);
    }

    /** A condition that the stored row is flagged as deleted. */
    String isDeleted() {
        return target.flagsDeletes() ? has(Managed.IS_DELETED) : Conditions.NEVER;
    }

    /** Updates and stamps the stored rows that meet the condition, each from the one row of its key, and counts them. */
    long update(Map<String, String> assignments, Query onePerKey, String condition) {
        return session.execute(
                stamp.update(target, assignments, onePerKey.from(), sameKey() + " and (" + condition + ")"));
    }

    long updateWhere(String condition, Map<String, String> assignments) {
        return session.execute(
                stamp.update(target, assignments, "", condition + " and " + Managed.isRealMember(target.table())));
    }

    /** Deletes the rows of a table that has no versions, or flags them. */
    long delete(String condition) {
        return target.flagsDeletes()
                ? updateWhere(
                        condition + " and not (" + has(Managed.IS_DELETED) + ")",
                        Map.of(Managed.IS_DELETED, dialect().truth(true)))
                : session.execute(dialect().delete(target.name().quoted(), condition));
    }

    /** The assignments that end a version. */
    Map<String, String> closing(String time, String isDeleted) {
        Map<String, String> assignments = new LinkedHashMap<>();
        assignments.put(Managed.VALID_TO, time);
        assignments.put(Managed.IS_CURRENT, dialect().truth(false));
        if (target.flagsDeletes()) {
            assignments.put(Managed.IS_DELETED, isDeleted);
        }
        return assignments;
    }

    /** A condition that the two rows differ in any of these columns. */
    String differIn(List<Column> columns) {
        return Conditions.any(columns.stream()
                .map(column -> dialect().differs("d." + column.quoted(), "t." + column.quoted(), column.type())));
    }

    static Map<String, String> copying(List<Column> columns) {
        Map<String, String> assignments = new LinkedHashMap<>();
        columns.forEach(column -> assignments.put(column.name(), "t." + column.quoted()));
        return assignments;
    }
}
