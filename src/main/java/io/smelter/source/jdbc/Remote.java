package io.smelter.source.jdbc;

import static io.smelter.sql.Names.quote;

import static io.smelter.sql.Names.fold;

import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import io.smelter.project.Settings;
import io.smelter.source.Workspace;
import io.smelter.sql.Engine;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.JdbcRows;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.SqlFailure;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A connection to a source database, for one load. It only reads, and its rows stream. */
final class Remote implements AutoCloseable {
    private static final int FETCH_SIZE = 10_000;

    private final Settings.Connection definition;
    private final Connection connection;
    private final Workspace workspace;

    private Remote(Settings.Connection definition, Connection connection, Workspace workspace) {
        this.definition = definition;
        this.connection = connection;
        this.workspace = workspace;
    }

    static Remote open(Settings.Connection definition, Workspace workspace) {
        Properties properties = new Properties();
        Optional.ofNullable(definition.user()).ifPresent(user -> properties.setProperty("user", user));
        Optional.ofNullable(definition.password()).ifPresent(password -> properties.setProperty("password", password));
        String scheme = fold(definition.url().split(":", -1)[1]);
        if (scheme.equals("duckdb")) {
            properties.putAll(Map.of(
                    "duckdb.read_only",
                    "true",
                    "jdbc_stream_results",
                    "true",
                    "autoinstall_known_extensions",
                    "false"));
        } else if (scheme.equals("postgresql")) {
            // Without it, a server that vanishes would leave the load waiting for ever.
            properties.setProperty("tcpKeepAlive", "true");
        }
        try {
            Connection connection = driver(definition, scheme).connect(definition.url(), properties);
            // PostgreSQL's driver streams only inside a transaction.
            connection.setAutoCommit(false);
            return new Remote(definition, connection, workspace);
        } catch (SQLException e) {
            throw failure(definition, "cannot be reached", e);
        }
    }

    private static Driver driver(Settings.Connection definition, String scheme) throws SQLException {
        for (Driver driver : ServiceLoader.load(Driver.class, Remote.class.getClassLoader())) {
            if (driver.acceptsURL(definition.url())) {
                return driver;
            }
        }
        throw new Failure("No JDBC driver takes the jdbc:" + scheme + ": URL of the connection '" + definition.name()
                + "'. Correct the URL, or put the driver's jar into the drivers folder beside the launcher.");
    }

    boolean isSqlServer() {
        return definition.engine() == Engine.SQLSERVER;
    }

    /** From here on, everything that is read is as of one moment. */
    void useSnapshot() {
        try {
            connection.rollback();
            connection.setTransactionIsolation(SQLServerConnection.TRANSACTION_SNAPSHOT);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    String quote(String name) {
        try {
            String mark = connection.getMetaData().getIdentifierQuoteString().strip();
            return mark.isEmpty() ? name : mark + name.replace(mark, mark + mark) + mark;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    Rows select(String sql, List<Object> params) {
        try {
            // With no params, a ? in the user's SQL is an operator.
            Statement statement = params.isEmpty() ? connection.createStatement() : connection.prepareStatement(sql);
            statement.setFetchSize(FETCH_SIZE);
            for (int i = 0; i < params.size(); i++) {
                ((PreparedStatement) statement).setObject(i + 1, params.get(i));
            }
            Runnable done = workspace.load().alsoCancel(statement);
            ResultSet results =
                    params.isEmpty() ? statement.executeQuery(sql) : ((PreparedStatement) statement).executeQuery();
            return new JdbcRows(results, this::failure, done);
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    List<Column> describe(String sql, List<Object> params) {
        try (Rows rows = select(sql, params)) {
            return rows.columns();
        }
    }

    /** All of a small result. */
    List<List<@Nullable Object>> read(String sql, Object... params) {
        List<List<@Nullable Object>> all = new ArrayList<>();
        try (Rows rows = select(sql, List.of(params))) {
            for (Object[] row; (row = rows.next()) != null; ) {
                all.add(Arrays.asList(row));
            }
        }
        return all;
    }

    private Failure failure(SQLException error) {
        return failure(definition, "could not be read", error);
    }

    private static Failure failure(Settings.Connection definition, String what, SQLException error) {
        SqlFailure explained = definition.engine() == Engine.SQLSERVER
                ? Dialect.of(Engine.SQLSERVER).explain(error)
                : standard(error);
        // Some drivers quote the URL, which may hold the password.
        String message = explained.getMessage().replace(definition.url(), definition.location());
        if (definition.password() != null && definition.password().length() > 3) {
            message = message.replace(definition.password(), "***");
        }
        return new Failure("The connection '" + definition.name() + "' " + what + ": " + message, explained);
    }

    /** By the standard's codes: a lost connection, a deadlock, a server that is shutting down or full. */
    private static SqlFailure standard(SQLException error) {
        boolean isTransient = String.valueOf(error.getSQLState()).matches("08(?!004).*|40.*|57P0.*|53300");
        return new SqlFailure(
                String.valueOf(error.getMessage()).strip().replaceAll("\\s*\\n\\s*", " "), 0, isTransient, error);
    }

    /** A query may call a procedure; whatever that wrote is rolled back. */
    @Override
    public void close() {
        try (connection) {
            connection.rollback();
        } catch (SQLException e) {
            LoggerFactory.getLogger(Remote.class).debug("The connection was lost already", e);
        }
    }
}
