package io.smelter.warehouse.postgres;

import io.smelter.warehouse.Session;

/**
 * Gives the planner statistics for the rows that a load has just written. Autovacuum never sees temporary tables or
 * uncommitted rows, and without statistics a merge may be planned as nested loops over both sides.
 */
final class Statistics {
    /** Any plan is quick for fewer rows than this. */
    private static final long FEWEST_ROWS = 500;

    private Statistics() {}

    static void afterInsert(Session session, String table, long rows) {
        if (rows < FEWEST_ROWS) {
            return;
        }
        record Known(boolean isStage, double rows) {}
        Known known = session.first(
                        "select relpersistence <> 'p', reltuples from pg_class where oid = to_regclass(?)",
                        row -> new Known(row.getBoolean(1), row.getDouble(2)),
                        table)
                .orElseThrow();
        if (known.isStage()) {
            // A small sample is enough for the few statements that read a stage.
            session.execute("set local default_statistics_target = 10; analyze " + table
                    + "; set local default_statistics_target to default");
        } else if (known.rows() < rows / 2.0) {
            session.execute("analyze (skip_locked) " + table);
        }
    }
}
