package io.smelter.control;

import io.smelter.warehouse.Session;
import java.util.List;

/** Adds many rows to a control table in few statements. */
public final class Inserts {
    /** T-SQL takes a thousand at most. */
    private static final int ROWS_AT_ONCE = 500;

    private Inserts() {}

    /** Each row is its values as SQL, with commas between. */
    public static void into(Session session, String tableAndColumns, List<String> rows) {
        for (int from = 0; from < rows.size(); from += ROWS_AT_ONCE) {
            List<String> some = rows.subList(from, Math.min(from + ROWS_AT_ONCE, rows.size()));
            session.execute("insert into " + tableAndColumns + " values (" + String.join("), (", some) + ")");
        }
    }
}
