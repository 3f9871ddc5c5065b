package io.smelter.control.state;

import io.smelter.sql.TableName;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;

/** Moves or deletes everything that the control tables hold about one table, as a rename needs. */
public record TableRecords(Session session) {
    /** The control tables that have a column {@code target}. */
    private static final List<String> BY_TARGET =
            List.of("etl.tables", "etl.watermarks", "etl.watermark_moves", "etl.files", "etl.known_rejects");

    /** The control tables that have a column {@code table_name}. Steps come last, since they pick the rows to move. */
    private static final List<String> BY_NAME = List.of("etl.rejects", "etl.steps");

    /** Moves the records of one target to another, replacing any that the other has. */
    public void move(TableName from, TableName to) {
        forget(to);
        BY_TARGET.forEach(
                table -> session.execute("update " + table + " set target = ? where target = ?", to.key(), from.key()));
    }

    public void forget(TableName target) {
        BY_TARGET.forEach(table -> session.execute("delete from " + table + " where target = ?", target.key()));
    }

    public boolean hasHistory(TableName name) {
        return session.exists(Query.of("select 1 as found from etl.steps where table_name = "
                + session.dialect().text(name.key())));
    }

    /**
     * Moves the steps and rejects of one table name to another. It leaves out runs that have not ended, which find
     * their tables by the old name, and runs that have a step of each name.
     */
    public void moveHistory(TableName from, TableName to) {
        BY_NAME.forEach(table -> session.execute(
                "update " + table + " set table_name = ? where table_name = ?"
                        + " and run_id in (select id from etl.runs where finished_at is not null)"
                        + " and run_id not in (select run_id from etl.steps where table_name = ?)",
                to.key(),
                from.key(),
                to.key()));
    }

    /** Gives the names of the tables whose steps committed together with this state, its own table's included. */
    public List<TableName> loadedWith(TableState state) {
        return session.query(
                "select table_name from etl.steps where run_id = ? and load_id = ?",
                row -> TableName.ofKey(row.getString(1)),
                state.runId(),
                state.loadId());
    }
}
