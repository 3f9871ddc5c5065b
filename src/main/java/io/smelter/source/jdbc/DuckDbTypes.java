package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads DuckDB, whose driver fails on some values and reads an infinity as an ordinary date. */
final class DuckDbTypes extends SourceTypes {
    private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

    /** DuckDB stores infinity as the highest number of a type, and minus infinity as that number negated. */
    private static final Map<Temporal, String> INFINITIES = Map.of(
            LocalDate.ofEpochDay(Integer.MAX_VALUE), "infinity",
            LocalDate.ofEpochDay(-Integer.MAX_VALUE), "-infinity",
            EPOCH.plus(Long.MAX_VALUE, ChronoUnit.MICROS), "infinity",
            EPOCH.minus(Long.MAX_VALUE, ChronoUnit.MICROS), "-infinity");

    private static final Map<Object, String> NANOSECOND_INFINITIES =
            Map.of(EPOCH.plusNanos(Long.MAX_VALUE), "infinity", EPOCH.minusNanos(Long.MAX_VALUE), "-infinity");

    @Override
    boolean hasCasts() {
        return true;
    }

    /** The driver fails on 24:00 and on an infinite timestamp_s, and writes maps, unions and variants as Java objects. */
    @Override
    Optional<String> cast(Column column, String quoted) {
        if (column.nativeType().matches("timestamp_m?s")) {
            return Optional.of("cast(" + quoted + " as timestamp)");
        }
        return column.type().is(SqlType.Kind.TIME) || column.nativeType().matches("(?s)(map|union)\\(.*|variant")
                ? Optional.of("cast(" + quoted + " as varchar)")
                : Optional.empty();
    }

    @Override
    public @Nullable Object get(ResultSet results, int index, Column column) throws SQLException {
        if (column.type().is(SqlType.Kind.TIME)) {
            return time(results.getString(index));
        }
        Object value = super.get(results, index, column);
        String infinity = value instanceof LocalDateTime && column.nativeType().equals("timestamp_ns")
                ? NANOSECOND_INFINITIES.get(value)
                : null;
        return infinity == null ? value : InvalidValue.yearOutOfRange(infinity);
    }

    @Override
    String dateText(ResultSet results, int index, Temporal date) {
        return INFINITIES.getOrDefault(
                date instanceof OffsetDateTime zoned ? zoned.toLocalDateTime() : date, Values.format(date));
    }
}
