package io.smelter.warehouse;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of Smelter's own statements, with the values of its params. */
public record BoundStatement(String sql, List<@Nullable Object> values) {
    /** Binds the params. An instant becomes a time in UTC, which is how the control tables keep it. */
    public static BoundStatement of(String sql, @Nullable Object... params) {
        List<@Nullable Object> values = new ArrayList<>();
        for (Object param : params) {
            values.add(param instanceof Instant moment ? LocalDateTime.ofInstant(moment, ZoneOffset.UTC) : param);
        }
        return new BoundStatement(sql, values);
    }

    String withValues(Dialect dialect) {
        return values.isEmpty() ? sql : InlineValues.of(sql, values, dialect);
    }
}
