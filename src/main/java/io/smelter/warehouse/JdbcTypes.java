package io.smelter.warehouse;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.SqlType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;

/** The columns of a result set in Smelter's types, whichever driver made it. */
public final class JdbcTypes {
    private static final int MAX_BOUNDED_LENGTH = 8000;

    private JdbcTypes() {}

    public static List<Column> columns(ResultSetMetaData meta) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= meta.getColumnCount(); i++) {
            columns.add(column(meta, i));
        }
        return columns;
    }

    public static Column column(ResultSetMetaData meta, int index) throws SQLException {
        String name = fold(meta.getColumnTypeName(index));
        int code = meta.getColumnType(index);
        // To DuckDB's driver, a FLOAT has four bytes.
        boolean isReal = code == Types.FLOAT && Float.class.getName().equals(meta.getColumnClassName(index));
        return new Column(
                meta.getColumnLabel(index),
                type(name, isReal ? Types.REAL : code, meta.getPrecision(index), meta.getScale(index)),
                name);
    }

    /**
     * Maps a type by its name first, because drivers disagree on the codes of zoned times, UUIDs and unsigned numbers.
     */
    private static SqlType type(String name, int code, int precision, int scale) {
        return switch (name) {
            case "timestamptz", "timestamp with time zone", "datetimeoffset" -> SqlType.of(SqlType.Kind.TIMESTAMPTZ);
            case "uuid", "uniqueidentifier" -> SqlType.of(SqlType.Kind.UUID);
            case "json", "jsonb" -> SqlType.of(SqlType.Kind.JSON);
            case "bool" -> SqlType.BOOLEAN;
            case "utinyint" -> SqlType.of(SqlType.Kind.TINYINT);
            case "usmallint", "smallint unsigned" -> SqlType.INT;
            case "uinteger", "int unsigned", "integer unsigned" -> SqlType.BIGINT;
            case "ubigint", "bigint unsigned" -> SqlType.decimal(20, 0);
            case "hugeint" -> SqlType.decimal(SqlType.MAX_PRECISION, 0);
            case "timetz", "time with time zone" -> SqlType.of(SqlType.Kind.OTHER);
            // PostgreSQL's driver calls money a double, which would lose cents.
            case "money" -> code == Types.DOUBLE ? SqlType.of(SqlType.Kind.OTHER) : byCode(code, precision, scale);
            default -> byCode(code, precision, scale);
        };
    }

    private static SqlType byCode(int code, int precision, int scale) {
        return switch (code) {
            case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR ->
                SqlType.text(precision > MAX_BOUNDED_LENGTH ? 0 : Math.max(precision, 0));
            case Types.LONGVARCHAR, Types.LONGNVARCHAR, Types.CLOB, Types.NCLOB, Types.SQLXML -> SqlType.TEXT;
            case Types.TINYINT, Types.SMALLINT -> SqlType.of(SqlType.Kind.SMALLINT);
            case Types.INTEGER -> SqlType.INT;
            case Types.BIGINT -> SqlType.BIGINT;
            case Types.DECIMAL, Types.NUMERIC ->
                precision >= 1 && precision <= SqlType.MAX_PRECISION && scale >= 0 && scale <= precision
                        ? SqlType.decimal(precision, scale)
                        : SqlType.of(SqlType.Kind.OTHER);
            case Types.REAL -> SqlType.of(SqlType.Kind.REAL);
            case Types.FLOAT, Types.DOUBLE -> SqlType.of(SqlType.Kind.DOUBLE);
            case Types.BOOLEAN -> SqlType.BOOLEAN;
            case Types.BIT -> precision == 1 ? SqlType.BOOLEAN : SqlType.of(SqlType.Kind.OTHER);
            case Types.DATE -> SqlType.DATE;
            case Types.TIME -> SqlType.of(SqlType.Kind.TIME);
            case Types.TIMESTAMP -> SqlType.TIMESTAMP;
            case Types.TIMESTAMP_WITH_TIMEZONE -> SqlType.of(SqlType.Kind.TIMESTAMPTZ);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB -> SqlType.of(SqlType.Kind.BINARY);
            default -> SqlType.of(SqlType.Kind.OTHER);
        };
    }
}
