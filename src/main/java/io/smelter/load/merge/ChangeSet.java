package io.smelter.load.merge;

import io.smelter.control.history.RowCounts;
import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.Precedence;
import io.smelter.load.table.ColumnMapping;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.function.Predicate;

/** The rows of a batch that call for anything, in a temporary table, and how many there are of each kind. */
final class ChangeSet {
    private record Tally(Action action, int state, int deletion, long rows, int differences) {}

    private final ChangedColumns differences;
    private final Query rows;
    private final List<Tally> tallies;
    private final String ofKey;
    private final boolean severalPerKey;

    ChangeSet(Workspace workspace, ColumnMapping mapping, ChangedColumns differences, Query classified) {
        this.differences = differences;
        Session session = workspace.load();
        this.rows = Query.allOf(workspace.materialise(classified));
        this.ofKey = "partition by " + mapping.keyComparison(session.dialect()).grouping(mapping.key());
        this.severalPerKey = Precedence.keepsEveryChange(mapping.table());
        String kind = String.join(", ", Action.COLUMN, PreviousRows.STATE, Trace.DELETED);
        this.tallies = session.query(
                rows.select(kind + ", " + session.dialect().count() + ", " + differences.ofAnyRow(), "group by " + kind)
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

    /** Of these rows, each key's last. */
    Query lastOfEachKey(Query some) {
        return severalPerKey
                ? some.select("t.*, row_number() over (" + inSequence() + " desc) as _sm_recency")
                        .select("*", "where _sm_recency = 1")
                : some;
    }

    /** The clause of a window that keeps keys apart. */
    String ofKey() {
        return ofKey;
    }

    /** The clauses of a window over each key's rows, in their order. */
    String inSequence() {
        return ofKey + " order by " + PreviousRows.SEQUENCE;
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

    /** The overwritten columns that an update may change. Writing the others would cost as much, and do nothing. */
    List<Column> updatedColumns() {
        return differences.at(tallies.stream()
                .filter(tally -> tally.action() == Action.UPDATE)
                .mapToInt(Tally::differences)
                .reduce(0, (some, others) -> some | others));
    }

    /** Rows that bring a deleted key back. */
    long returns() {
        return sum(tally -> tally.state() == PreviousRows.DELETED
                && (tally.action() == Action.UPDATE || tally.action() == Action.VERSION));
    }

    /** Rows that met no live row. */
    long unmatched() {
        return sum(tally -> tally.state() != PreviousRows.LIVE);
    }

    RowCounts counts(long accepted, long missing) {
        long filtered = sum(tally -> tally.action() == Action.GONE && tally.deletion() == DeleteReason.FILTERED_OUT);
        long updated = count(Action.UPDATE, Action.VERSION);
        long deleted = count(Action.DELETE, Action.GONE) - filtered;
        long unchanged = accepted - sum(tally -> tally.action() != Action.CONFIRM);
        return new RowCounts(
                accepted, count(Action.INSERT), updated, unchanged, deleted, count(Action.LATE), filtered, 0, missing);
    }

    private long sum(Predicate<Tally> counted) {
        return tallies.stream().filter(counted).mapToLong(Tally::rows).sum();
    }
}
