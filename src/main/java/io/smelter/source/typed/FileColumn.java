package io.smelter.source.typed;

import io.smelter.sql.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * A column of a file that states its types, with DuckDB's SQL for its value.
 *
 * @param nanoseconds present if the values may have more than six digits of a second, which the SQL would lose
 */
public record FileColumn(
        String name, SqlType type, String sql, @Nullable Nanoseconds nanoseconds) {

    /** Holds a condition that is true of a value with such digits, and SQL for the value as text with all of them. */
    public record Nanoseconds(String condition, String text) {}

    public FileColumn(String name, SqlType type, String sql) {
        this(name, type, sql, null);
    }
}
