package io.smelter.load;

import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Relation;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.Stream;

/** What Smelter adds to each row of the tables that it makes. */
record Stamp(long loadId, Instant loadedAt) {
    static final String LOADED_AT = "_loaded_at";
    static final String LOAD_ID = "_load_id";

    static boolean isColumn(String name) {
        return name.equalsIgnoreCase(LOADED_AT) || name.equalsIgnoreCase(LOAD_ID);
    }

    static List<Column> columns(Dialect dialect) {
        return List.of(dialect.column(LOADED_AT, SqlType.TIMESTAMP), dialect.column(LOAD_ID, SqlType.BIGINT));
    }

    String time(Dialect dialect) {
        return dialect.literal(new TypedValue(SqlType.TIMESTAMP, LocalDateTime.ofInstant(loadedAt, ZoneOffset.UTC)));
    }

    String id(Dialect dialect) {
        return dialect.cast(String.valueOf(loadId), SqlType.BIGINT);
    }

    /** The rows with the stamp added. Those that do not meet the condition get no load id. */
    Relation on(Relation rows, String condition) {
        Dialect dialect = rows.session().dialect();
        String stamp = "%s as %s, case when %s then %s end as %s"
                .formatted(time(dialect), LOADED_AT, condition, id(dialect), LOAD_ID);
        return rows.with(
                rows.query().select(Column.list(rows.columns()) + ", " + stamp),
                Stream.concat(rows.columns().stream(), columns(dialect).stream())
                        .toList());
    }
}
