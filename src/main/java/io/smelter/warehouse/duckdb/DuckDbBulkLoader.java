package io.smelter.warehouse.duckdb;

import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.BulkLoader;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.jspecify.annotations.Nullable;

/** Loads through DuckDB's appender. That fills whole rows, so the table is a temporary one of just these columns. */
record DuckDbBulkLoader(Session session) implements BulkLoader {
    @Override
    public long load(String table, List<Column> columns, Rows rows) {
        try (DuckDBAppender appender = session.unwrap(DuckDBConnection.class).createAppender("temp", "main", table)) {
            long count = 0;
            for (Object[] row; (row = rows.next()) != null; count++) {
                session.requireNotCancelled();
                appender.beginRow();
                for (int i = 0; i < row.length; i++) {
                    append(appender, columns.get(i).type(), row[i]);
                }
                appender.endRow();
            }
            // Closing alone would swallow an error in the last rows.
            appender.flush();
            return count;
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    private static void append(DuckDBAppender appender, SqlType type, @Nullable Object value) throws SQLException {
        if (value == null) {
            appender.appendNull();
            return;
        }
        switch (type.kind()) {
            case TEXT, JSON, OTHER -> appender.append(Values.format(value));
            case TINYINT -> appender.append(((Number) value).byteValue());
            case SMALLINT -> appender.append(((Number) value).shortValue());
            case INT -> appender.append(((Number) value).intValue());
            case BIGINT -> appender.append(((Number) value).longValue());
            case DECIMAL -> appender.append(((BigDecimal) value).setScale(type.scale(), RoundingMode.UNNECESSARY));
            case REAL -> appender.append(((Number) value).floatValue());
            case DOUBLE -> appender.append(((Number) value).doubleValue());
            case BOOLEAN -> appender.append((Boolean) value);
            case DATE -> appender.append((LocalDate) value);
            case TIME -> appender.append((LocalTime) value);
            case TIMESTAMP -> appender.append((LocalDateTime) value);
            case TIMESTAMPTZ -> appender.append((OffsetDateTime) value);
            case UUID -> appender.append((UUID) value);
            case BINARY -> appender.append((byte[]) value);
        }
    }
}
