package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.JdbcRows;
import io.smelter.warehouse.JdbcTypes;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.LocalTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads a source's columns and values exactly, and gives an {@link InvalidValue} for one that its type cannot hold. This
 * class trusts the driver. Its subclasses are for the drivers that would change values.
 */
class SourceTypes implements JdbcRows.Getter {

    Column column(ResultSetMetaData meta, int index) throws SQLException {
        return JdbcTypes.column(meta, index);
    }

    /** Says whether {@link #cast} applies to any type, so that a query has to be described before it is read. */
    boolean hasCasts() {
        return false;
    }

    /** Gives the source's SQL for a form of the column that survives the driver, if the column itself does not. */
    Optional<String> cast(Column column, String quoted) {
        return Optional.empty();
    }

    /** Gives a param's value in the form in which the driver sends it unchanged. */
    Object param(Object value) {
        return value;
    }

    @Override
    public @Nullable Object get(ResultSet results, int index, Column column) throws SQLException {
        if (column.type().is(SqlType.Kind.DECIMAL)) {
            return decimal(results, index, column.type());
        }
        Object value = JdbcRows.byType(results, index, column);
        if (value != null && column.type().hasDate() && !isInRange((Temporal) value)) {
            return InvalidValue.yearOutOfRange(dateText(results, index, (Temporal) value));
        }
        // PostgreSQL's driver reads 24:00 as the last nanosecond of the day.
        return value instanceof LocalTime time && time.equals(LocalTime.MAX) ? time(results.getString(index)) : value;
    }

    /** Gives the text of a date that is out of range. */
    String dateText(ResultSet results, int index, Temporal date) throws SQLException {
        return results.getString(index);
    }

    private static boolean isInRange(Temporal date) {
        int year = date.get(ChronoField.YEAR);
        return year >= 1 && year <= 9999;
    }

    static @Nullable Object time(@Nullable String text) {
        if (text == null) {
            return null;
        }
        try {
            return LocalTime.parse(text);
        } catch (DateTimeParseException e) {
            return InvalidValue.notATimeOfDay(text);
        }
    }

    private static @Nullable Object decimal(ResultSet results, int index, SqlType type) throws SQLException {
        try {
            BigDecimal number = results.getBigDecimal(index);
            // The largest of DuckDB's hugeints have 39 digits.
            return number != null && number.signum() != 0 && number.precision() - number.scale() > type.wholeDigits()
                    ? InvalidValue.doesNotFit(number.toPlainString(), type)
                    : number;
        } catch (SQLException e) {
            if ("NaN".equals(results.getString(index))) {
                return InvalidValue.doesNotFit("NaN", type);
            }
            throw e;
        }
    }
}
