package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Reads SQLite, where any column may hold any value. Its driver would read a word as 0, and cut or round a number, so a
 * value of another kind than its column is invalid.
 */
final class SqliteTypes extends SourceTypes {

    @Override
    Column column(ResultSetMetaData meta, int index) throws SQLException {
        Column column = super.column(meta, index);
        return new Column(column.name(), type(column.nativeType()), column.nativeType());
    }

    /** Applies SQLite's rules of affinity. Dates and decimals have no one form there, so they are text until declared. */
    private static SqlType type(String declared) {
        if (declared.contains("int")) {
            return SqlType.BIGINT;
        } else if (declared.matches(".*(real|floa|doub).*")) {
            return SqlType.of(SqlType.Kind.DOUBLE);
        }
        return declared.contains("blob") ? SqlType.of(SqlType.Kind.BINARY) : SqlType.TEXT;
    }

    @Override
    public @Nullable Object get(ResultSet results, int index, Column column) throws SQLException {
        Object given = results.getObject(index);
        if (given == null) {
            return null;
        }
        Object value = given instanceof Integer small ? (Object) small.longValue() : given;
        return switch (column.type().kind()) {
            case BIGINT ->
                value instanceof Long
                        ? value
                        : new InvalidValue(Values.format(value), "is not a whole number that fits bigint");
            // An expression takes its type from its first value, and may give whole numbers later.
            case DOUBLE ->
                value instanceof Double || given instanceof Integer
                        ? (Object) ((Number) value).doubleValue()
                        : new InvalidValue(Values.format(value), "is not a valid double");
            case BINARY ->
                value instanceof byte[] ? value : new InvalidValue(Values.format(value), "is not a valid binary");
            default -> Values.format(value);
        };
    }
}
