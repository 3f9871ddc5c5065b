package io.smelter.control.history;

import static io.smelter.sql.Names.quote;

import io.smelter.control.Columns;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.List;

/** Reads and writes {@code etl.rejects}, the rows that loads have rejected. */
public record Rejects(Session session) {
    /** A load that rejects more rows than this is wrong throughout, and the first rejects show why. */
    public static final int KEPT_ON_ROLLBACK = 100_000;

    private static final String TABLE = "etl.rejects";
    private static final String COLUMNS =
            "run_id, table_name, reject_no, file_name, line, column_name, value, reason, row_data";

    /**
     * Numbers rejected rows in file order, and gives their columns the names that the table has.
     *
     * @param rejected its columns are the file, line, column, value, reason and row, under these names
     */
    public static Query numbered(Query rejected, List<String> names) {
        return rejected.select(
                "row_number() over (order by %1$s, %2$s) as reject_no, %1$s as file_name, %2$s as line, %3$s as column_name, %4$s as value, %5$s as reason, %6$s as row_data"
                        .formatted(names.toArray()));
    }

    /** Stores the first of a step's {@link #numbered} rejects. */
    public void add(long runId, TableName table, Query numbered, long limit) {
        session.execute(numbered.around("insert into " + TABLE + " (" + COLUMNS + ") select " + runId + ", "
                        + session.dialect().text(table.key()) + ", t.* from " + numbered.from() + " where reject_no <= "
                        + limit)
                .sql());
    }

    /**
     * Says whether a worker has ended the step, which is when its rejects are committed. Those of any other step are missing, or
     * locked by a load that is still open.
     */
    public boolean areCommitted(long runId, TableName table) {
        return session.number(
                        "select count(*) from etl.steps where run_id = ? and table_name = ? and rows_rejected is not null",
                        runId,
                        table.key())
                > 0;
    }

    /** Gives a select of all of a step's rejects, in order and under the names that the API gives them. */
    public String select(long runId, TableName table) {
        return "select run_id as %s, file_name as %s, line, column_name as %s, value, reason, row_data as %s from %s"
                        .formatted(quote("runId"), quote("file"), quote("column"), quote("row"), TABLE)
                + " where run_id = " + runId + " and table_name = "
                + session.dialect().text(table.key())
                + " order by reject_no";
    }

    public List<Reject> page(long runId, TableName table, long offset, int limit) {
        return session.query(
                "select * from etl.rejects where run_id = ? and table_name = ? and reject_no > ? and reject_no <= ? order by reject_no",
                row -> new Reject(
                        runId,
                        row.getString("file_name"),
                        Columns.number(row, "line"),
                        row.getString("column_name"),
                        row.getString("value"),
                        row.getString("reason"),
                        row.getString("row_data")),
                runId,
                table.key(),
                offset,
                offset + limit);
    }

    /**
     * Copies the first rejects of a load that is about to roll back into another session, where they survive it.
     *
     * @return an action that stores them from there, to be run once the rollback has freed its locks
     */
    public Runnable copyBeforeRollback(long runId, TableName table, Session other) {
        String ofStep = " where run_id = " + runId + " and table_name = "
                + session.dialect().text(table.key());
        Query rejects =
                Query.of("select " + COLUMNS + " from " + TABLE + ofStep + " and reject_no <= " + KEPT_ON_ROLLBACK);
        List<Column> columns = session.catalog().describe(rejects);
        String copy = other.catalog().createTemporary(columns);
        other.catalog().insert(copy, new Relation(session, rejects, columns));
        return () -> {
            other.catalog().insert(TABLE, new Relation(other, Query.allOf(copy), columns));
            other.catalog().dropTemporary(copy);
        };
    }

    /** Deletes the table's rejects of all earlier runs. */
    public void forget(TableName table, long beforeRun) {
        session.execute("delete from etl.rejects where run_id < ? and table_name = ?", beforeRun, table.key());
    }

    /** Clears the errors and notes of the table's earlier steps, which may quote rows as rejects do. */
    public void clearStepMessages(TableName table, long beforeRun) {
        session.execute(
                "update etl.steps set notes = null, error = case when error is not null then 'Withdrawn when the table got a mask.' end"
                        + " where run_id < ? and table_name = ? and status not in ('queued', 'running')",
                beforeRun,
                table.key());
    }

    /** Gives the most common reasons among {@link #numbered} rejects, those that are not stored included. */
    public List<RejectReason> reasons(Query numbered, int limit) {
        return session.query(
                numbered.around(
                                session.dialect()
                                        .first(
                                                limit,
                                                "column_name, reason, count(*)",
                                                numbered.from()
                                                        + " group by column_name, reason order by count(*) desc, min(reject_no)"))
                        .sql(),
                row -> new RejectReason(row.getString(1), row.getString(2), row.getLong(3)));
    }
}
