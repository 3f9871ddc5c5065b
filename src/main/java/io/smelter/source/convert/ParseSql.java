package io.smelter.source.convert;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Builds DuckDB SQL that parses text in the standard format, and gives null where a cast would round, cut or guess. */
public final class ParseSql {
    private static final String DATE = "(\\d{3}[1-9]|\\d\\d[1-9]\\d|\\d[1-9]\\d\\d|[1-9]\\d{3})-\\d{1,2}-\\d{1,2}";
    static final String OFFSET = " ?(Z|UTC|[+-]((0\\d|1[0-3])(:?[0-5]\\d)?|14(:?00)?))";

    private final Dialect duckDb;
    private final Dialect warehouse;

    ParseSql(Dialect duckDb, Dialect warehouse) {
        this.duckDb = duckDb;
        this.warehouse = warehouse;
    }

    /** Says whether a time stays text in intake, because the warehouse keeps more of it (digits, the offset). */
    boolean staysText(SqlType type) {
        return type.hasTime()
                && warehouse.capabilities().fractionDigits()
                        > duckDb.capabilities().fractionDigits();
    }

    /** Trims the text, and gives null if it is blank. */
    public static String trimmed(String text) {
        return "nullif(trim(" + text + ", ' \t\r\n\u00A0'), '')";
    }

    String parsed(String text, SqlType type) {
        String time = "([01]?\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d{1," + (staysText(type) ? "7}0{0,2}" : "9}") + ")?)?";
        return switch (type.kind()) {
            case TINYINT, SMALLINT, INT, BIGINT -> cast(text, type, "[+-]?\\d+(\\.0*)?");
            case DECIMAL -> cast(text, type, "[+-]?\\d*(\\.\\d{0," + type.scale() + "}0*)?");
            case REAL, DOUBLE -> floating(text, type);
            case BOOLEAN ->
                "case when lower(%1$s) in ('true', 't', 'yes', 'y', '1') then true when lower(%1$s) in ('false', 'f', 'no', 'n', '0') then false end"
                        .formatted(text);
            case DATE -> cast(text, type, DATE + "([ T]0?0:00(:00(\\.0+)?)?)?");
            case TIME -> cast(text, type, time);
            case TIMESTAMP -> cast(text, type, DATE + "([ T]" + time + ")?");
            case TIMESTAMPTZ ->
                cast(
                        "regexp_replace(replace(" + text + ", 'UTC', 'Z'), ' ([Z+-])', '\\1')",
                        type,
                        DATE + "[ T]" + time + OFFSET);
            case UUID -> cast(text, type, "\\{?[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}\\}?");
            case BINARY ->
                "case when %s then unhex(regexp_replace(%s, '^0[xX]', '')) end"
                        .formatted(FormatDetector.matches(text, "(0[xX])?([[:xdigit:]]{2})*"), text);
            case JSON -> "try_cast(" + text + " as json)";
            case TEXT, OTHER -> text;
        };
    }

    /** Parses and rounds, with halves away from zero. A single cast does it, so nothing is rounded twice. */
    String rounded(String text, SqlType type, int decimals) {
        String rounded =
                cast(text, SqlType.decimal(SqlType.MAX_PRECISION, decimals), "[+-]?\\d*(\\.\\d*)?([eE][+-]?\\d+)?");
        return "try_cast(" + rounded + " as " + duckDb.typeName(type) + ")";
    }

    /** Parses a float, and gives null where it would overflow to infinity or underflow to zero. */
    private String floating(String text, SqlType type) {
        return "case when isfinite(%1$s) and (%1$s <> 0 or %2$s) then %1$s end"
                .formatted(
                        cast(text, type, "[+-]?[\\d.]+([eE][+-]?\\d+)?"),
                        FormatDetector.matches(text, "[^1-9]*([eE].*)?"));
    }

    private String cast(String text, SqlType type, String regex) {
        String cast = "try_cast(" + text + " as " + duckDb.typeName(type) + ")";
        return "case when " + FormatDetector.matches(text, regex)
                + (staysText(type) ? " and " + cast + " is not null then " + text : " then " + cast) + " end";
    }

    static String hasOffset(String text) {
        return FormatDetector.contains(text, ":\\d\\d(\\.\\d+)?" + OFFSET + "$");
    }

    /** Gives the reject reason for a value that did not parse. */
    static String reason(SqlType type, @Nullable String format) {
        if (format != null) {
            return "is not a " + type + " in the column's 'format'";
        }
        return switch (type.kind()) {
            case TINYINT, SMALLINT, INT, BIGINT -> "is not a whole number that fits " + type;
            case DECIMAL -> "is not a number that fits " + type + " without rounding";
            case DATE -> "is not a date, or has a time of day (set 'format' for an unusual format)";
            case TIME, TIMESTAMP -> "is not a " + type + " (set 'format' for an unusual format)";
            case TIMESTAMPTZ -> "is not a timestamp with an offset (without one, the type is timestamp)";
            case BOOLEAN -> "is not a boolean (true or false, yes or no, 1 or 0)";
            default -> "is not a valid " + type;
        };
    }
}
