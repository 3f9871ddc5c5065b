package io.smelter.load.table;

import io.smelter.project.Table;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The columns whose values Smelter generates, other than the {@link Stamp}. */
public final class SystemColumns {
    public static final String VALID_FROM = "_valid_from";
    public static final String VALID_TO = "_valid_to";
    public static final String IS_CURRENT = "_is_current";
    public static final String IS_DELETED = "_is_deleted";
    public static final TypedValue BEGINNING = new TypedValue(SqlType.TIMESTAMP, LocalDateTime.of(1900, 1, 1, 0, 0));
    public static final TypedValue END = new TypedValue(SqlType.TIMESTAMP, LocalDateTime.of(9999, 12, 31, 0, 0));
    public static final int UNKNOWN = -1;
    public static final int CORRUPT = -2;

    /** The length of "Unknown" and "Corrupt", which are the labels of those two members. */
    public static final int LONGEST_LABEL = 7;

    private SystemColumns() {}

    public static String previous(String column) {
        return "previous_" + column;
    }

    /** Gives the columns that say whether and when a row is valid. */
    static List<Column> validity(Dialect dialect, boolean versioned, boolean flagsDeletes) {
        List<Column> columns = new ArrayList<>();
        if (versioned) {
            columns.add(dialect.column(VALID_FROM, SqlType.TIMESTAMP));
            columns.add(dialect.column(VALID_TO, SqlType.TIMESTAMP));
            columns.add(dialect.column(IS_CURRENT, SqlType.BOOLEAN));
        }
        if (flagsDeletes) {
            columns.add(dialect.column(IS_DELETED, SqlType.BOOLEAN));
        }
        return columns;
    }

    /** Gives the validity columns' values in a key's first row, by name. */
    public static Map<String, String> initialValidity(Dialect dialect) {
        return Map.of(
                VALID_FROM,
                dialect.literal(BEGINNING),
                VALID_TO,
                dialect.literal(END),
                IS_CURRENT,
                dialect.truth(true),
                IS_DELETED,
                dialect.truth(false));
    }

    /** Gives a condition that leaves out the members -1 and -2. */
    public static String isRealMember(Table table, Dialect dialect) {
        String key = table.dimension().surrogateKey();
        return key == null ? Conditions.ALWAYS : isRealKey(dialect.quote(table.target(), key));
    }

    public static String isRealKey(String surrogateKey) {
        return surrogateKey + " not in (" + UNKNOWN + ", " + CORRUPT + ")";
    }

    /** Gives a condition for the latest row of each key. Only that row is ever flagged as deleted. */
    public static String isLatest(Dialect dialect, boolean versioned, boolean flagsDeletes) {
        String current = IS_CURRENT + " = " + dialect.truth(true);
        return !versioned
                ? Conditions.ALWAYS
                : flagsDeletes ? "(" + current + " or " + IS_DELETED + " = " + dialect.truth(true) + ")" : current;
    }
}
