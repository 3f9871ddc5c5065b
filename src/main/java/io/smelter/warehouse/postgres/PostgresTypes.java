package io.smelter.warehouse.postgres;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Maps between PostgreSQL's types and Smelter's. A native type is written as {@code format_type} writes it. */
final class PostgresTypes {
    private static final Pattern MODIFIERS = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");

    private PostgresTypes() {}

    static String name(SqlType type) {
        return switch (type.kind()) {
            // Smelter checks a declared length itself, and a varchar would cut trailing spaces without an error.
            case TEXT, OTHER -> "text";
            case TINYINT -> "smallint";
            case INT -> "integer";
            case DECIMAL -> type.toString().replace("decimal", "numeric");
            case DOUBLE -> "double precision";
            case TIME -> "time without time zone";
            case TIMESTAMP -> "timestamp without time zone";
            case TIMESTAMPTZ -> "timestamp with time zone";
            case BINARY -> "bytea";
            default -> type.toString();
        };
    }

    /** Gives the type of a stored column. */
    static SqlType parse(String nativeType) {
        Matcher modifiers = MODIFIERS.matcher(nativeType);
        int size = modifiers.find() ? Integer.parseInt(modifiers.group(1)) : 0;
        int scale = size > 0 && modifiers.group(2) != null ? Integer.parseInt(modifiers.group(2)) : 0;
        return of(modifiers.replaceFirst(""), size, scale);
    }

    /** Gives the type that has this name, either in {@code format_type}'s words or in the driver's. */
    static SqlType of(String name, int size, int scale) {
        return switch (name) {
            case "text", "name" -> SqlType.TEXT;
            case "character varying", "varchar", "character", "bpchar" -> SqlType.text(size);
            case "smallint", "int2", "smallserial" -> SqlType.of(SqlType.Kind.SMALLINT);
            case "integer", "int4", "serial" -> SqlType.INT;
            case "bigint", "int8", "bigserial" -> SqlType.BIGINT;
            case "numeric" ->
                size >= 1 && size <= SqlType.MAX_PRECISION && scale >= 0 && scale <= size
                        ? SqlType.decimal(size, scale)
                        : SqlType.UNBOUNDED_DECIMAL;
            case "real", "float4" -> SqlType.of(SqlType.Kind.REAL);
            case "double precision", "float8" -> SqlType.of(SqlType.Kind.DOUBLE);
            case "boolean", "bool" -> SqlType.BOOLEAN;
            case "date" -> SqlType.DATE;
            case "time without time zone", "time" -> SqlType.of(SqlType.Kind.TIME);
            case "timestamp without time zone", "timestamp" -> SqlType.TIMESTAMP;
            case "timestamp with time zone", "timestamptz" -> SqlType.of(SqlType.Kind.TIMESTAMPTZ);
            case "uuid" -> SqlType.of(SqlType.Kind.UUID);
            case "bytea" -> SqlType.of(SqlType.Kind.BINARY);
            case "json", "jsonb" -> SqlType.of(SqlType.Kind.JSON);
            default -> SqlType.of(SqlType.Kind.OTHER);
        };
    }

    /** Gives a result's columns with the types that a table should keep them in. */
    static List<Column> columns(ResultSetMetaData result) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= result.getColumnCount(); i++) {
            String name = result.getColumnTypeName(i);
            SqlType type =
                    name.equals("numeric") ? of(name, result.getPrecision(i), result.getScale(i)) : of(name, 0, 0);
            boolean keepsOwn = type.is(SqlType.Kind.OTHER) || type.is(SqlType.Kind.JSON);
            columns.add(new Column(result.getColumnLabel(i), type, keepsOwn ? name : name(type)));
        }
        return columns;
    }
}
