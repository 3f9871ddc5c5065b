package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.JdbcTypes;
import io.smelter.warehouse.Rows;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows of a database whose columns have no fixed type. A value is refused unless it is of its column's kind. */
final class LooseRows implements Rows {
    private final ResultSet results;
    private final List<Column> columns;
    private final Function<SQLException, Failure> explain;
    private final Runnable onClose;

    LooseRows(ResultSet results, Function<SQLException, Failure> explain, Runnable onClose) throws SQLException {
        this.results = results;
        this.columns = JdbcTypes.columns(results.getMetaData()).stream()
                .map(column -> new Column(column.name(), type(column.nativeType()), column.nativeType()))
                .toList();
        this.explain = explain;
        this.onClose = onClose;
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

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        try {
            if (!results.next()) {
                return null;
            }
            @Nullable Object[] row = new Object[columns.size()];
            for (int i = 0; i < row.length; i++) {
                Object value = results.getObject(i + 1);
                row[i] = value == null ? null : typed(columns.get(i), value);
            }
            return row;
        } catch (SQLException e) {
            throw explain.apply(e);
        }
    }

    private static Object typed(Column column, Object given) {
        Object value = given instanceof Integer small ? (Object) small.longValue() : given;
        boolean fits =
                switch (column.type().kind()) {
                    case BIGINT -> value instanceof Long;
                    case DOUBLE -> value instanceof Double;
                    case BINARY -> value instanceof byte[];
                    default -> true;
                };
        if (!fits) {
            throw new Failure("Column '" + column.name() + "' is " + column.nativeType()
                    + ", but has a value of another kind. Cast it in a query.");
        }
        return column.type().isText() ? Values.format(value) : value;
    }

    @Override
    public void close() {
        onClose.run();
    }
}
