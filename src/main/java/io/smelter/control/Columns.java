package io.smelter.control;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.sql.Json;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Reads the control tables' nullable and JSON columns. */
public final class Columns {
    private Columns() {}

    public static @Nullable Instant instant(ResultSet row, String column) throws SQLException {
        LocalDateTime utc = row.getObject(column, LocalDateTime.class);
        return utc == null ? null : utc.toInstant(ZoneOffset.UTC);
    }

    public static @Nullable Long number(ResultSet row, String column) throws SQLException {
        long value = row.getLong(column);
        return row.wasNull() ? null : value;
    }

    public static <T> T json(ResultSet row, String column, TypeReference<T> type) throws SQLException {
        return Json.read(row.getString(column), type);
    }

    public static <T> @Nullable T jsonOrNull(ResultSet row, String column, TypeReference<T> type) throws SQLException {
        String json = row.getString(column);
        return json == null ? null : Json.read(json, type);
    }

    /** Gives the stored duration, or the time so far of what is still running. */
    public static @Nullable Long duration(ResultSet row, Instant now) throws SQLException {
        Instant started = instant(row, "started_at");
        boolean running = Status.of(row.getString("status")) == Status.RUNNING;
        return running && started != null
                ? Long.valueOf(Duration.between(started, now).toMillis())
                : number(row, "duration_ms");
    }

    public static String numbers(Collection<? extends Number> numbers) {
        return numbers.stream().map(String::valueOf).collect(joining(", ", "(", ")"));
    }
}
