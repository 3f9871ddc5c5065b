package io.smelter.control;

import io.smelter.warehouse.Session;
import java.util.List;

/** Adds many rows to a control table in few statements. */
public final class Inserts {
    /** T-SQL allows at most 1,000 rows in one {@code values} clause. */
    private static final int BATCH_SIZE = 500;

    private Inserts() {}

    /** Inserts the rows, each of which is a comma-separated list of SQL literals. */
    public static void into(Session session, String tableAndColumns, List<String> rows) {
        for (int from = 0; from < rows.size(); from += BATCH_SIZE) {
            List<String> batch = rows.subList(from, Math.min(from + BATCH_SIZE, rows.size()));
            session.execute("insert into " + tableAndColumns + " values (" + String.join("), (", batch) + ")");
        }
    }
}
