package io.smelter.sql;

import static io.smelter.sql.Names.fold;

import io.smelter.error.Message;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column type that means the same on every engine.
 *
 * @param size the length of a text (0 for unbounded) or the precision of a decimal
 */
public record SqlType(Kind kind, int size, int scale) implements Message.Safe {
    public enum Kind {
        TEXT,
        TINYINT,
        SMALLINT,
        INT,
        BIGINT,
        DECIMAL,
        REAL,
        DOUBLE,
        BOOLEAN,
        DATE,
        TIME,
        TIMESTAMP,
        TIMESTAMPTZ,
        UUID,
        BINARY,
        JSON,
        /** An engine's own type, such as a list or a geography: stored as it is, never converted. */
        OTHER
    }

    public static final SqlType TEXT = of(Kind.TEXT);
    public static final SqlType INT = of(Kind.INT);
    public static final SqlType BIGINT = of(Kind.BIGINT);
    public static final SqlType BOOLEAN = of(Kind.BOOLEAN);
    public static final SqlType DATE = of(Kind.DATE);
    public static final SqlType TIMESTAMP = of(Kind.TIMESTAMP);
    public static final int MAX_PRECISION = 38;

    /** A decimal with no stated precision, as PostgreSQL's arithmetic gives. It holds every exact number, and no other type holds it. */
    public static final SqlType UNBOUNDED_DECIMAL = decimal(2000, 1000);

    private static final Pattern SPELLING =
            Pattern.compile("([a-z][a-z0-9 ]*?)\\s*(?:\\(\\s*(\\d{1,9}|max)\\s*(?:,\\s*(\\d{1,2})\\s*)?\\))?");
    private static final List<String> DOCUMENTED = List.of(
            "text",
            "int",
            "bigint",
            "decimal",
            "double",
            "boolean",
            "date",
            "time",
            "timestamp",
            "timestamptz",
            "uuid",
            "binary",
            "json");

    public static SqlType of(Kind kind) {
        return new SqlType(kind, 0, 0);
    }

    public static SqlType text(int length) {
        return new SqlType(Kind.TEXT, length, 0);
    }

    public static SqlType decimal(int precision, int scale) {
        return new SqlType(Kind.DECIMAL, precision, scale);
    }

    /**
     * Reads Smelter's spellings and SQL Server's.
     *
     * @throws IllegalArgumentException with a sentence for the user
     */
    public static SqlType parse(String spelling) {
        Matcher parts = SPELLING.matcher(fold(spelling.strip()));
        if (!parts.matches()) {
            throw unknown(spelling);
        }
        int size = parts.group(2) == null || parts.group(2).equals("max") ? 0 : Integer.parseInt(parts.group(2));
        int scale = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        return switch (parts.group(1)) {
            case "text", "varchar", "nvarchar", "char", "nchar", "ntext", "xml", "sysname" -> text(size);
            case "tinyint" -> of(Kind.TINYINT);
            case "smallint" -> of(Kind.SMALLINT);
            case "int", "integer" -> INT;
            case "bigint" -> BIGINT;
            case "decimal", "numeric" -> checkedDecimal(spelling, size, scale);
            case "money" -> decimal(19, 4);
            case "smallmoney" -> decimal(10, 4);
            case "real" -> of(Kind.REAL);
            case "double", "float", "double precision" -> of(Kind.DOUBLE);
            case "boolean", "bool", "bit" -> BOOLEAN;
            case "date" -> DATE;
            case "time" -> of(Kind.TIME);
            case "timestamp", "datetime", "datetime2", "smalldatetime" -> TIMESTAMP;
            case "timestamptz", "datetimeoffset" -> of(Kind.TIMESTAMPTZ);
            case "uuid", "uniqueidentifier" -> of(Kind.UUID);
            case "binary", "varbinary", "image", "rowversion" -> of(Kind.BINARY);
            case "json" -> of(Kind.JSON);
            default -> throw unknown(spelling);
        };
    }

    private static SqlType checkedDecimal(String spelling, int precision, int scale) {
        if (precision < 1 || precision > MAX_PRECISION || scale > precision) {
            throw new IllegalArgumentException(
                    "'" + spelling + "' needs a precision from 1 to 38 and a scale no larger, as in decimal(12,2).");
        }
        return decimal(precision, scale);
    }

    private static IllegalArgumentException unknown(String spelling) {
        return new IllegalArgumentException("Unknown type '" + spelling + "'." + Names.hint(spelling, DOCUMENTED));
    }

    public boolean is(Kind other) {
        return kind == other;
    }

    public boolean isText() {
        return kind == Kind.TEXT;
    }

    public boolean isInteger() {
        return kind.compareTo(Kind.TINYINT) >= 0 && kind.compareTo(Kind.BIGINT) <= 0;
    }

    public boolean isExactNumber() {
        return isInteger() || kind == Kind.DECIMAL;
    }

    public boolean isNumber() {
        return isExactNumber() || kind == Kind.REAL || kind == Kind.DOUBLE;
    }

    public boolean hasDate() {
        return kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
    }

    public boolean hasTime() {
        return kind == Kind.TIME || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
    }

    /** Says whether every value of the other type is a value of this one. */
    public boolean holds(SqlType other) {
        return switch (kind) {
            case TEXT -> other.isText() && (size == 0 || (other.size > 0 && other.size <= size));
            case TINYINT, SMALLINT, INT, BIGINT ->
                other.isInteger()
                        ? other.kind.compareTo(kind) <= 0
                        : other.is(Kind.DECIMAL) && other.scale == 0 && other.size < wholeDigits();
            case DECIMAL -> other.isExactNumber() && other.scale <= scale && other.wholeDigits() <= wholeDigits();
            case DOUBLE -> other.is(Kind.DOUBLE) || other.is(Kind.REAL) || INT.holds(other);
            case TIMESTAMP -> other.is(Kind.TIMESTAMP) || other.is(Kind.DATE);
            default -> kind == other.kind;
        };
    }

    /** Says whether the two can be matched with no conversion that could fail or round. */
    public boolean isComparableTo(SqlType other) {
        return kind == other.kind || (isExactNumber() && other.isExactNumber());
    }

    /** The narrowest type that holds both, if one does. */
    public Optional<SqlType> widenedFor(SqlType other) {
        if (holds(other)) {
            return Optional.of(this);
        }
        if (other.holds(this)) {
            return Optional.of(other);
        }
        if (!isExactNumber() || !other.isExactNumber()) {
            return Optional.empty();
        }
        int widerScale = Math.max(scale, other.scale);
        int precision = Math.max(wholeDigits(), other.wholeDigits()) + widerScale;
        return precision <= MAX_PRECISION ? Optional.of(decimal(precision, widerScale)) : Optional.empty();
    }

    /** Of an exact number. An integer type does not hold every number that has as many. */
    public int wholeDigits() {
        return switch (kind) {
            case TINYINT -> 3;
            case SMALLINT -> 5;
            case INT -> 10;
            case BIGINT -> 19;
            default -> size - scale;
        };
    }

    @Override
    public String toString() {
        String name = fold(kind.name());
        if (kind == Kind.DECIMAL && !equals(UNBOUNDED_DECIMAL)) {
            return name + "(" + size + "," + scale + ")";
        }
        return isText() && size > 0 ? name + "(" + size + ")" : name;
    }
}
