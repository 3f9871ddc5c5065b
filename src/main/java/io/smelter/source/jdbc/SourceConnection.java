package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Settings;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.JdbcRows;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A connection to a source database, for one load. It only reads, and its rows stream. */
final class SourceConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceConnection.class);

    private final Vendor vendor;
    private final SourceTypes types;
    private final SourceErrors faults;
    private final Session load;
    private final Connection connection;

    SourceConnection(Settings.Connection definition, Session load) {
        this.vendor = Vendor.of(definition);
        this.types = vendor.types();
        this.faults = new SourceErrors(definition);
        this.load = load;
        this.connection = Login.to(definition, load);
    }

    Vendor vendor() {
        return vendor;
    }

    boolean isSqlServer() {
        return vendor == Vendor.SQLSERVER;
    }

    /** From here on, everything that is read is as of one moment. */
    void useSnapshot() {
        try {
            connection.rollback();
            connection.setTransactionIsolation(SQLServerConnection.TRANSACTION_SNAPSHOT);
        } catch (SQLException e) {
            throw faults.unreadable(e);
        }
    }

    DatabaseMetaData metadata() throws SQLException {
        return connection.getMetaData();
    }

    String quote(String name) {
        try {
            String mark = connection.getMetaData().getIdentifierQuoteString().strip();
            return mark.isEmpty() ? name : mark + name.replace(mark, mark + mark) + mark;
        } catch (SQLException e) {
            throw faults.unreadable(e);
        }
    }

    /** Selects a user's rows. Columns that the driver would change are asked for in another form. */
    Rows select(Query query, List<Object> params) {
        List<Column> columns = types.hasCasts() ? describe(query, params) : List.of();
        if (columns.stream().noneMatch(this::needsCast)) {
            return select(query.sql(), params);
        }
        String list = columns.stream()
                .map(column -> types.cast(column, quote(column.name())).orElse(quote(column.name())))
                .collect(joining(", "));
        return select(query.select(list).sql(), params, Optional.of(columns));
    }

    /** Calls a user's procedure. Its columns cannot be cast from outside. */
    Rows call(String sql, List<Object> params) {
        Rows rows = select(sql, params);
        Optional<Column> inexact =
                rows.columns().stream().filter(this::needsCast).findFirst();
        if (inexact.isPresent()) {
            rows.close();
            throw new Failure(
                    ErrorCode.TYPE_MISMATCH,
                    "The driver cannot read the {} column '{}' of a procedure exactly. Have the procedure cast it to text, and declare its type under 'columns'.",
                    safe(inexact.get().nativeType()),
                    safe(inexact.get().name()));
        }
        return rows;
    }

    private boolean needsCast(Column column) {
        return types.cast(column, column.name()).isPresent();
    }

    /** Runs one of Smelter's own statements. */
    Rows select(String sql, List<Object> params) {
        return select(sql, params, Optional.empty());
    }

    private Rows select(String sql, List<Object> params, Optional<List<Column>> described) {
        try {
            PreparedStatement statement = prepare(sql, params);
            vendor.stream(statement);
            Runnable forget = load.alsoCancel(statement);
            try {
                load.requireNotCancelled();
                ResultSet results = statement.executeQuery();
                List<Column> columns = described.isPresent() ? described.get() : columns(results.getMetaData());
                return new Result(
                        statement,
                        new JdbcRows(
                                results,
                                columns,
                                types,
                                error -> faults.unreadable(cause(error, sql, params)),
                                forget));
            } catch (SQLException | RuntimeException e) {
                forget.run();
                throw e;
            }
        } catch (SQLException e) {
            throw faults.unreadable(cause(e, sql, params));
        }
    }

    private List<Column> columns(ResultSetMetaData meta) throws SQLException {
        List<Column> columns = new ArrayList<>();
        for (int i = 1; i <= meta.getColumnCount(); i++) {
            columns.add(types.column(meta, i));
        }
        return columns;
    }

    private PreparedStatement prepare(String sql, List<Object> params) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        for (int i = 0; i < params.size(); i++) {
            statement.setObject(i + 1, types.param(params.get(i)));
        }
        return statement;
    }

    /** DuckDB's driver hides why a stream broke. Run again with no rows to return, the query tells. */
    private SQLException cause(SQLException error, String sql, List<Object> params) {
        if (vendor != Vendor.DUCKDB || !String.valueOf(error.getMessage()).contains("Invalid result set")) {
            return error;
        }
        load.requireNotCancelled();
        try {
            connection.rollback();
            PreparedStatement again = prepare("explain analyze " + sql, params);
            Runnable forget = load.alsoCancel(again);
            try (again) {
                again.execute();
                return error;
            } finally {
                forget.run();
            }
        } catch (SQLException cause) {
            return cause;
        }
    }

    List<Column> describe(Query query, List<Object> params) {
        try (Rows rows = select(query.select("*", "where 1 = 0").sql(), params)) {
            all(rows);
            return rows.columns();
        }
    }

    /** All of a small result. */
    List<List<@Nullable Object>> read(String sql, Object... params) {
        try (Rows rows = select(sql, List.of(params))) {
            return all(rows);
        }
    }

    /** The value of a query that has one row and one column. */
    @Nullable
    Object value(String sql, Object... params) {
        return read(sql, params).get(0).get(0);
    }

    private static List<List<@Nullable Object>> all(Rows rows) {
        List<List<@Nullable Object>> all = new ArrayList<>();
        for (Object[] row; (row = rows.next()) != null; ) {
            all.add(Arrays.asList(row));
        }
        return all;
    }

    /** A query may call a procedure; whatever that wrote is rolled back. */
    @Override
    public void close() {
        try (connection) {
            if (!connection.isClosed()) {
                connection.rollback();
            }
        } catch (SQLException e) {
            LOG.debug("The connection was lost already, or has no transactions", e);
        }
    }

    /** A statement's rows, which end only when the statement has ended well. */
    private final class Result implements Rows {
        private final Statement statement;
        private final Rows rows;
        private boolean hasEnded;

        Result(Statement statement, Rows rows) {
            this.statement = statement;
            this.rows = rows;
        }

        @Override
        public List<Column> columns() {
            return rows.columns();
        }

        @Override
        public @Nullable Object @Nullable [] next() {
            @Nullable Object[] row = hasEnded ? null : rows.next();
            if (row == null && !hasEnded) {
                requireGoodEnd();
                hasEnded = true;
            }
            return row;
        }

        /** A procedure's later error shows only when it is reached. */
        private void requireGoodEnd() {
            try {
                boolean hasMore = isSqlServer();
                while (hasMore) {
                    hasMore = statement.getMoreResults() || statement.getUpdateCount() != -1;
                }
            } catch (SQLException e) {
                throw faults.unreadable(e);
            }
        }

        @Override
        public void close() {
            rows.close();
            try (statement) {
                if (!hasEnded) {
                    // Closing alone would first fetch all the rest.
                    statement.cancel();
                }
            } catch (SQLException e) {
                LOG.debug("The connection was lost already", e);
            }
        }
    }
}
