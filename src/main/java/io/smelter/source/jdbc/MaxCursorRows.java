package io.smelter.source.jdbc;

import io.smelter.source.Bounds;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Passes rows on, noting the highest cursor value that is not in the future, at the source's own precision. */
final class MaxCursorRows implements Rows {
    private final Rows rows;
    private final SqlType type;
    private final int index;
    private final @Nullable Object present;
    private @Nullable Object highest;

    MaxCursorRows(Rows rows, Column cursor, Instant now) {
        this.rows = rows;
        this.type = cursor.type();
        this.index = Column.names(rows.columns()).indexOf(cursor.name());
        this.present = Bounds.present(type, now).map(TypedValue::value).orElse(null);
    }

    Optional<TypedValue> value() {
        return Optional.ofNullable(highest).map(value -> new TypedValue(type, value));
    }

    @Override
    public List<Column> columns() {
        return rows.columns();
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = rows.next();
        Object value = row == null ? null : row[index];
        if (value != null
                && !(value instanceof InvalidValue)
                && (highest == null || Bounds.compare(value, highest) > 0)
                && (present == null || Bounds.compare(value, present) <= 0)) {
            highest = value;
        }
        return row;
    }

    @Override
    public void close() {
        rows.close();
    }
}
