package io.smelter.load.merge;

import io.smelter.control.history.RowCounts;
import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.Precedence;
import io.smelter.load.table.Target;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.function.Predicate;

/** Holds a batch's classified rows in a temporary table, and counts them by {@link Action}. */
final class ChangeSet {
    private record Tally(Action action, int state, int deletion, long rows, int changedColumns) {}

    private final ChangedColumns changedColumns;
    private final Query rows;
    private final List<Tally> tallies;
    private final String partitionByKey;
    private final boolean severalPerKey;

    ChangeSet(Workspace workspace, Target target, ColumnPolicies policies, Query classified) {
        Table table = target.table();
        this.changedColumns = new ChangedColumns(table, policies);
        Session session = workspace.load();
        this.rows = Query.allOf(target.placement().materialise(workspace, classified));
        this.partitionByKey = policies.partitionByKey();
        this.severalPerKey = Precedence.keepsEveryChange(table);
        String kind = String.join(", ", Action.COLUMN, PreviousRows.STATE, Trace.DELETED);
        this.tallies = session.query(
                rows.select(
                                kind + ", " + session.dialect().count() + ", " + changedColumns.ofAnyRow(),
                                "group by " + kind)
                        .sql(),
                row -> new Tally(
                        Action.of(row.getInt(1)), row.getInt(2), row.getInt(3), row.getLong(4), row.getInt(5)));
    }

    Query with(Action... actions) {
        return rows.select("*", "where " + Action.isAny(actions));
    }

    Query without(Action action) {
        return rows.select("*", "where not " + Action.isAny(action));
    }

    /** Selects each key's last row among the given ones. */
    Query lastOfEachKey(Query selected) {
        return severalPerKey
                ? selected.select("t.*, row_number() over (" + inSequence() + " desc) as _sm_recency")
                        .select("*", "where _sm_recency = 1")
                : selected;
    }

    /** Gives the {@code partition by} clause of a window over each key. */
    String partitionByKey() {
        return partitionByKey;
    }

    /** Gives the clauses of a window over each key's rows, in their order. */
    String inSequence() {
        return partitionByKey + " order by " + PreviousRows.SEQUENCE;
    }

    boolean severalPerKey() {
        return severalPerKey;
    }

    long count(Action... actions) {
        return sum(tally -> List.of(actions).contains(tally.action()));
    }

    boolean include(Action... actions) {
        return count(actions) > 0;
    }

    /** Gives the overwritten columns that differ in some updated row. Writing the others would only cost time. */
    List<Column> updatedColumns() {
        return changedColumns.at(tallies.stream()
                .filter(tally -> tally.action() == Action.UPDATE)
                .mapToInt(Tally::changedColumns)
                .reduce(0, (selected, bits) -> selected | bits));
    }

    /** Counts the rows that bring a deleted key back. */
    long returns() {
        return sum(tally -> tally.state() == PreviousRows.DELETED
                && (tally.action() == Action.UPDATE || tally.action() == Action.VERSION));
    }

    /** Counts the rows whose key had no live row. */
    long unmatched() {
        return sum(tally -> tally.state() != PreviousRows.LIVE);
    }

    RowCounts counts(long accepted, long missing) {
        long filtered =
                sum(tally -> tally.action() == Action.DELETE_ABSENT && tally.deletion() == DeleteReason.FILTERED_OUT);
        long updated = count(Action.UPDATE, Action.VERSION);
        long deleted = count(Action.DELETE, Action.DELETE_ABSENT) - filtered;
        long unchanged = accepted - sum(tally -> tally.action() != Action.RETIME);
        return new RowCounts(
                accepted, count(Action.INSERT), updated, unchanged, deleted, count(Action.LATE), filtered, 0, missing);
    }

    private long sum(Predicate<Tally> counted) {
        return tallies.stream().filter(counted).mapToLong(Tally::rows).sum();
    }
}
