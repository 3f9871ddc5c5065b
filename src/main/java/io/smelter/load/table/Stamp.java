package io.smelter.load.table;

import static io.smelter.project.StampColumns.LOADED_AT;
import static io.smelter.project.StampColumns.LOAD_ID;

import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The load id and time that Smelter writes into each row of its own tables, and renews when it updates the row. */
public record Stamp(long loadId, Instant loadedAt) {

    static List<Column> columns(Dialect dialect) {
        return List.of(dialect.column(LOADED_AT, SqlType.TIMESTAMP), dialect.column(LOAD_ID, SqlType.BIGINT));
    }

    public String time(Dialect dialect) {
        return dialect.literal(new TypedValue(SqlType.TIMESTAMP, LocalDateTime.ofInstant(loadedAt, ZoneOffset.UTC)));
    }

    public String id(Dialect dialect) {
        return dialect.cast(String.valueOf(loadId), SqlType.BIGINT);
    }

    /** Gives an update of the target (alias {@code d}) that stamps the rows it changes. */
    public String update(Target target, Map<String, String> assignments, String from, String condition) {
        Dialect dialect = target.dialect();
        Map<String, String> stamped = new LinkedHashMap<>(assignments);
        if (target.isMadeBySmelter()) {
            stamped.put(LOADED_AT, time(dialect));
            stamped.put(LOAD_ID, id(dialect));
        }
        return dialect.update(target.name(), stamped, from, condition);
    }
}
