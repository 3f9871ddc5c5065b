package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.JdbcRows;
import io.smelter.warehouse.JdbcTypes;
import io.smelter.warehouse.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a database whose columns have no fixed type. A value is refused unless it is of its column's kind. */
final class LooseTypes {
    private LooseTypes() {}

    static Rows rows(ResultSet results, Function<SQLException, Failure> explain, Runnable onClose) throws SQLException {
        List<Column> columns = JdbcTypes.columns(results.getMetaData()).stream()
                .map(column -> new Column(column.name(), type(column.nativeType()), column.nativeType()))
                .toList();
        return new JdbcRows(results, columns, LooseTypes::read, explain, onClose);
    }

    /** SQLite's rules of affinity. Dates and decimals have no one form there, so they are text until they are declared. */
    private static SqlType type(String declared) {
        if (declared.contains("int")) {
            return SqlType.BIGINT;
        } else if (declared.matches(".*(real|floa|doub).*")) {
            return SqlType.of(SqlType.Kind.DOUBLE);
        }
        return declared.contains("blob") ? SqlType.of(SqlType.Kind.BINARY) : SqlType.TEXT;
    }

    private static @Nullable Object read(ResultSet results, int index, Column column) throws SQLException {
        Object given = results.getObject(index);
        if (given == null) {
            return null;
        }
        Object value = given instanceof Integer small ? (Object) small.longValue() : given;
        boolean fits =
                switch (column.type().kind()) {
                    case BIGINT -> value instanceof Long;
                    case DOUBLE -> value instanceof Double;
                    case BINARY -> value instanceof byte[];
                    default -> true;
                };
        if (!fits) {
            throw new Failure(
                    ErrorCode.INVALID_VALUE,
                    "Column '{}' is {}, but has a value of another kind. Cast it in a query.",
                    safe(column.name()),
                    safe(column.nativeType()));
        }
        return column.type().isText() ? Values.format(value) : value;
    }
}
