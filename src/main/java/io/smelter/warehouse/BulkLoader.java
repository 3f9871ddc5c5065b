package io.smelter.warehouse;

import java.util.List;

/** Streams rows from Java into a table by the engine's quickest way, inside the session's transaction. */
public interface BulkLoader {
    /**
     * Fills an empty table, and returns how many rows arrived. The table is a temporary one with just these columns or, on
     * an engine with a {@link Warehouse#separateIntake}, any table. A time may come as its text, which keeps every digit.
     */
    long load(String table, List<Column> columns, Rows rows);

    /** Fills an empty table with the rows of another session. */
    default long load(String table, Relation rows) {
        try (Rows stream = rows.stream()) {
            return load(table, rows.columns(), stream);
        }
    }
}
