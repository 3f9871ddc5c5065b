package io.smelter.warehouse;

import io.smelter.error.Failure;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows of any driver's result set, with no value passed through the JVM's time zone or a float. */
public final class JdbcRows implements Rows {
    /** Reads one value of the current row. */
    @FunctionalInterface
    public interface Getter {
        @Nullable
        Object get(ResultSet results, int index, Column column) throws SQLException;
    }

    private final ResultSet results;
    private final List<Column> columns;
    private final Getter getter;
    private final Function<SQLException, ? extends Failure> explain;
    private final Runnable onClose;

    public JdbcRows(ResultSet results, Function<SQLException, ? extends Failure> explain, Runnable onClose)
            throws SQLException {
        this(results, JdbcTypes.columns(results.getMetaData()), JdbcRows::byType, explain, onClose);
    }

    public JdbcRows(
            ResultSet results,
            List<Column> columns,
            Getter getter,
            Function<SQLException, ? extends Failure> explain,
            Runnable onClose) {
        this.results = results;
        this.columns = columns;
        this.getter = getter;
        this.explain = explain;
        this.onClose = onClose;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        try {
            if (!results.next()) {
                return null;
            }
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                Object value = read(i + 1, columns.get(i));
                row[i] = results.wasNull() ? null : value;
            }
            return row;
        } catch (SQLException e) {
            throw explain.apply(e);
        }
    }

    private @Nullable Object read(int index, Column column) throws SQLException {
        try {
            return getter.get(results, index, column);
        } catch (DateTimeException e) {
            throw new SQLException("Column '" + column.name() + "': " + e.getMessage(), e);
        } catch (SQLException e) {
            throw new SQLException(
                    "Column '" + column.name() + "': " + e.getMessage(), e.getSQLState(), e.getErrorCode(), e);
        }
    }

    /** Reads a value by the getter that suits its type. */
    public static @Nullable Object byType(ResultSet results, int index, Column column) throws SQLException {
        return switch (column.type().kind()) {
            case TEXT, JSON, OTHER -> results.getString(index);
            case TINYINT, SMALLINT, INT -> results.getInt(index);
            case BIGINT -> results.getLong(index);
            case DECIMAL -> results.getBigDecimal(index);
            case REAL -> results.getFloat(index);
            case DOUBLE -> results.getDouble(index);
            case BOOLEAN -> results.getBoolean(index);
            // Asked for a LocalDate, DuckDB's driver goes by way of the old Java calendar.
            case DATE ->
                results.getObject(index) instanceof LocalDate day ? day : results.getObject(index, LocalDate.class);
            case TIME -> results.getObject(index, LocalTime.class);
            case TIMESTAMP -> results.getObject(index, LocalDateTime.class);
            case TIMESTAMPTZ -> results.getObject(index, OffsetDateTime.class);
            case UUID ->
                Optional.ofNullable(results.getString(index))
                        .map(UUID::fromString)
                        .orElse(null);
            case BINARY -> results.getBytes(index);
        };
    }

    @Override
    public void close() {
        onClose.run();
    }
}
