package io.smelter.source;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.util.List;
import java.util.Map;

/** The columns that travel beside a row's values, to say where it came from and what is wrong with it. */
public final class Trace {
    /** No source column may start with this. */
    public static final String PREFIX = "_sm_";

    /** Why the row is rejected; null for a valid row. */
    public static final String REASON = PREFIX + "reason";

    public static final String COLUMN = PREFIX + "column";
    public static final String VALUE = PREFIX + "value";
    /** The whole row as it was read. */
    public static final String RECORD = PREFIX + "record";

    public static final String FILE = PREFIX + "file";
    /** Its line in the file, or its place among a feed's changes. */
    public static final String LINE = PREFIX + "line";
    /** Not null if the row stands for a delete. */
    public static final String DELETED = PREFIX + "deleted";

    public static final List<String> ALL = List.of(REASON, COLUMN, VALUE, RECORD, FILE, LINE, DELETED);

    private Trace() {}

    public static List<Column> columns(Dialect dialect) {
        return ALL.stream()
                .map(name -> dialect.column(
                        name, name.equals(LINE) ? SqlType.BIGINT : name.equals(DELETED) ? SqlType.INT : SqlType.TEXT))
                .toList();
    }

    /** Gives a select list of all the trace columns: these expressions, and null for the rest. */
    public static String selectList(Dialect dialect, Map<String, String> known) {
        return columns(dialect).stream()
                .map(column ->
                        dialect.cast(known.getOrDefault(column.name(), "null"), column.type()) + " as " + column.name())
                .collect(joining(", "));
    }
}
