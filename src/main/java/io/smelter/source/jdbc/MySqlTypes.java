package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.Temporal;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads MySQL and MariaDB. Each of their two drivers changes some values: a zero date becomes null, 838:59:59 wraps around,
 * a negative time loses its sign. The server itself sends only six digits of a float. So the server is asked for such
 * columns in another form, which is parsed here.
 */
final class MySqlTypes extends SourceTypes {
    private static final int DATE_LENGTH = "2026-01-31".length();
    private static final int SECONDS_LENGTH = "2026-01-31 14:30:00".length();
    private static final Pattern ZERO_FRACTION = Pattern.compile("\\.0+$");

    @Override
    Column column(ResultSetMetaData meta, int index) throws SQLException {
        Column column = super.column(meta, index);
        SqlType type =
                switch (column.nativeType()) {
                    // The server stores an instant, and the session's zone is UTC.
                    case "timestamp" -> SqlType.of(SqlType.Kind.TIMESTAMPTZ);
                    case "bit" ->
                        meta.getPrecision(index) == 1 ? SqlType.BOOLEAN : SqlType.text(meta.getPrecision(index));
                    // Its limit is in bytes, and Connector/J understates how many characters fit.
                    case "tinytext" -> SqlType.TEXT;
                    default -> column.type();
                };
        return new Column(column.name(), type, column.nativeType());
    }

    @Override
    boolean hasCasts() {
        return true;
    }

    @Override
    Optional<String> cast(Column column, String quoted) {
        SqlType type = column.type();
        if (type.hasDate() || type.hasTime()) {
            return Optional.of("cast(" + quoted + " as char)");
        } else if (type.is(SqlType.Kind.REAL)) {
            return Optional.of(quoted + " * 1e0");
        } else if (column.nativeType().equals("bit")) {
            return Optional.of(
                    type.isText() ? "lpad(bin(" + quoted + " + 0), " + type.size() + ", '0')" : quoted + " + 0");
        }
        return Optional.empty();
    }

    /** Sends times as text, because Connector/J cuts their fractions for MariaDB, and would serialise a UUID. */
    @Override
    Object param(Object value) {
        if (value instanceof OffsetDateTime zoned) {
            return param(zoned.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime());
        }
        return value instanceof Temporal || value instanceof UUID
                ? Values.format(value).replace('T', ' ')
                : value;
    }

    @Override
    public @Nullable Object get(ResultSet results, int index, Column column) throws SQLException {
        SqlType type = column.type();
        if (type.is(SqlType.Kind.REAL)) {
            return (float) results.getDouble(index);
        } else if (!type.hasDate() && !type.hasTime()) {
            return super.get(results, index, column);
        }
        String text = results.getString(index);
        Object value = text == null ? null : type.hasDate() ? date(text, type) : time(text);
        // The same words in null_if then serve a column of any precision.
        return value instanceof InvalidValue invalid
                ? new InvalidValue(ZERO_FRACTION.matcher(invalid.text()).replaceFirst(""), invalid.reason())
                : value;
    }

    /** Parses by position, which is several times as fast as a formatter. */
    private static Object date(String text, SqlType type) {
        LocalDate day;
        try {
            day = LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, DATE_LENGTH));
        } catch (DateTimeException e) {
            return new InvalidValue(text, "is not a day of the calendar");
        }
        if (day.getYear() == 0) {
            return InvalidValue.yearOutOfRange(text);
        } else if (!type.hasTime()) {
            return day;
        }
        int digits = text.length() - SECONDS_LENGTH - 1;
        int nanos = digits > 0 ? number(text, SECONDS_LENGTH + 1, text.length()) * (int) Math.pow(10, 9 - digits) : 0;
        LocalDateTime time =
                day.atTime(number(text, 11, 13), number(text, 14, 16), number(text, 17, SECONDS_LENGTH), nanos);
        return type.is(SqlType.Kind.TIMESTAMPTZ) ? time.atOffset(ZoneOffset.UTC) : time;
    }

    private static int number(String text, int from, int to) {
        return Integer.parseInt(text, from, to, 10);
    }
}
