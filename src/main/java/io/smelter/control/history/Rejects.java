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
    private static final String TABLE = "etl.rejects";
    private static final String COLUMNS =
            "run_id, table_name, reject_no, file_name, line, column_name, value, reason, row_data";

    /**
     * Stores a step's rejects, numbered in file order.
     *
     * @param rejected its columns are the file, line, column, value, reason and row, under these names
     */
    public void add(long runId, TableName table, Query rejected, List<String> names) {
        String values = "%d, %s, row_number() over (order by %s, %s), %s"
                .formatted(
                        runId,
                        session.dialect().text(table.key()),
                        names.get(0),
                        names.get(1),
                        String.join(", ", names));
        session.execute(rejected.around(
                        "insert into " + TABLE + " (" + COLUMNS + ") select " + values + " from " + rejected.from())
                .sql());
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
    public Runnable copyBeforeRollback(long runId, TableName table, int limit, Session other) {
        String ofStep = " where run_id = " + runId + " and table_name = "
                + session.dialect().text(table.key());
        Query rejects = Query.of("select " + COLUMNS + " from " + TABLE + ofStep + " and reject_no <= " + limit);
        List<Column> columns = session.catalog().describe(rejects);
        String copy = other.catalog().createTemporary(columns);
        other.catalog().insert(copy, new Relation(session, rejects, columns));
        return () -> {
            other.catalog().insert(TABLE, new Relation(other, Query.allOf(copy), columns));
            other.catalog().dropTemporary(copy);
        };
    }

    /** Deletes the rejects of an earlier attempt at the step. */
    public void clear(long runId, String table) {
        session.execute("delete from etl.rejects where run_id = ? and table_name = ?", runId, table);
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

    /** Gives the most common reasons among a step's rejects. */
    public List<RejectReason> reasons(long runId, TableName table, int limit) {
        return session.query(
                session.dialect()
                        .first(
                                limit,
                                "column_name, reason, count(*)",
                                TABLE
                                        + " where run_id = ? and table_name = ? group by column_name, reason order by count(*) desc, min(reject_no)"),
                row -> new RejectReason(row.getString(1), row.getString(2), row.getLong(3)),
                runId,
                table.key());
    }
}
