package io.smelter.warehouse.sqlserver;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** SQL Server's types and Smelter's, each in terms of the other. */
final class SqlServerTypes {
    static final int MAX_BOUNDED_TEXT = 4000;

    private static final String COLLATE = " collate ";

    private SqlServerTypes() {}

    static String name(SqlType type) {
        return switch (type.kind()) {
            case TEXT, JSON, OTHER ->
                "nvarchar(" + (type.size() == 0 || type.size() > MAX_BOUNDED_TEXT ? "max" : type.size()) + ")";
            case DOUBLE -> "float";
            case BOOLEAN -> "bit";
            case TIME -> "time(7)";
            case TIMESTAMP -> "datetime2(7)";
            case TIMESTAMPTZ -> "datetimeoffset(7)";
            case UUID -> "uniqueidentifier";
            case BINARY -> "varbinary(max)";
            default -> type.toString();
        };
    }

    /** A column from what the server says of it. The length is in characters, and not positive for max. */
    static Column column(String name, String base, int length, int precision, int scale) {
        String nativeType =
                switch (base) {
                    case "char", "varchar", "nchar", "nvarchar", "binary", "varbinary" ->
                        base + "(" + (length <= 0 || length > 2 * MAX_BOUNDED_TEXT ? "max" : length) + ")";
                    case "decimal", "numeric" -> "decimal(" + precision + "," + scale + ")";
                    case "time", "datetime2", "datetimeoffset" -> base + "(" + scale + ")";
                    case "timestamp", "rowversion" -> "binary(8)";
                    // These cannot be compared or grouped, and convert to and from their successors unasked.
                    case "text" -> "varchar(max)";
                    case "ntext" -> "nvarchar(max)";
                    case "image" -> "varbinary(max)";
                    default -> base;
                };
        return new Column(name, parse(nativeType), nativeType);
    }

    private static SqlType parse(String nativeType) {
        SqlType other = SqlType.of(SqlType.Kind.OTHER);
        try {
            // A text column does not take xml without a cast.
            return nativeType.equals("xml") ? other : SqlType.parse(nativeType);
        } catch (IllegalArgumentException e) {
            return other;
        }
    }

    /** Says whether it is a time whose type says how many digits of a second it keeps. */
    static boolean hasFraction(Column column) {
        return column.type().hasTime() && column.nativeType().endsWith(")");
    }

    /** Says whether it holds only the characters of one code page, and counts its length in bytes. */
    static boolean hasCodePage(Column column) {
        return column.nativeType().matches("(var)?char.*");
    }

    /** The column with this collation, if it is text and names none yet. */
    static Column collated(Column column, @Nullable String collation) {
        return collation != null
                        && column.nativeType().contains("char")
                        && collation(column).isEmpty()
                ? new Column(column.name(), column.type(), column.nativeType() + COLLATE + collation)
                : column;
    }

    static Optional<String> collation(Column column) {
        String[] parts = column.nativeType().split(COLLATE, 2);
        return parts.length == 2 ? Optional.of(parts[1]) : Optional.empty();
    }

    /** The type as a cast takes it. */
    static String withoutCollation(Column column) {
        return column.nativeType().split(COLLATE, 2)[0];
    }
}
