package io.smelter.warehouse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, for one thread. It reads every result that a statement has, since a late error hides behind an unread
 * one, and it rolls back whatever was not committed, since the pool would commit it.
 */
public final class Session implements AutoCloseable {
    /** Reads what it needs of a result set. */
    @FunctionalInterface
    public interface Mapper<T> {
        T map(ResultSet results) throws SQLException;
    }

    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    private static final Duration TIME_TO_HEED = Duration.ofSeconds(3);

    private final Connection connection;
    private final Dialect dialect;
    private final List<String> undoSettings = new ArrayList<>();
    private Consumer<String> onMessage = message -> {};
    private boolean inTransaction;
    private boolean failed;
    private boolean closed;
    private volatile boolean cancelled;
    private volatile long cancelledAt;
    private volatile @Nullable Statement running;
    private volatile @Nullable Statement elsewhere;
    private volatile @Nullable Session helper;

    Session(Connection connection, Dialect dialect) {
        this.connection = connection;
        this.dialect = dialect;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Catalog catalog() {
        return dialect.catalog(this);
    }

    /** Until {@link #commit}, nothing is kept. Without this, each statement commits. */
    public Session begin() {
        try {
            connection.setAutoCommit(false);
            inTransaction = true;
            return this;
        } catch (SQLException e) {
            close();
            throw failure(e);
        }
    }

    public void commit() {
        // Both drivers return normally from committing a transaction that the engine has rolled back.
        if (failed) {
            throw new IllegalStateException("A transaction cannot commit after an error");
        }
        requireNotCancelled();
        LOG.debug("commit");
        try {
            connection.commit();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Runs a statement or batch, and returns how many rows its last statement changed. */
    public long execute(String sql, @Nullable Object... params) {
        return run(sql, params, results -> true, ignored -> {});
    }

    public <T> List<T> query(String sql, Mapper<T> row, @Nullable Object... params) {
        List<T> rows = new ArrayList<>();
        run(sql, params, row, rows::add);
        return rows;
    }

    /** Nothing, after an error that the engine's transaction is known to outlive. */
    <T> Optional<List<T>> queryUnless(Predicate<SqlFailure> harmless, String sql, Mapper<T> row) {
        boolean failedBefore = failed;
        try {
            return Optional.of(query(sql, row));
        } catch (SqlFailure e) {
            if (!harmless.test(e)) {
                throw e;
            }
            failed = failedBefore;
            return Optional.empty();
        }
    }

    public <T> Optional<T> first(String sql, Mapper<T> row, @Nullable Object... params) {
        return query(sql, row, params).stream().findFirst();
    }

    public long number(String sql, @Nullable Object... params) {
        return first(sql, row -> row.getLong(1), params).orElseThrow();
    }

    public long count(Query rows) {
        return number(rows.select(dialect.count()).sql());
    }

    public boolean exists(Query rows) {
        return !query(rows.around(dialect.first(1, "1 as one", rows.from())).sql(), row -> true)
                .isEmpty();
    }

    private <T> long run(String sql, @Nullable Object[] params, Mapper<T> row, Consumer<T> into) {
        try (Statement statement = statement(sql, params)) {
            long changed = 0;
            boolean isRows = start(statement, sql, params);
            while (true) {
                if (isRows) {
                    try (ResultSet results = statement.getResultSet()) {
                        while (results.next()) {
                            into.accept(row.map(results));
                        }
                    }
                } else {
                    long count = statement.getLargeUpdateCount();
                    if (count == -1) {
                        return changed;
                    }
                    changed = count;
                }
                isRows = moreResults(statement);
            }
        } catch (SQLException e) {
            throw failure(e);
        } finally {
            running = null;
        }
    }

    /** The first rows that the SQL returns, read as they are asked for; a statement without any gives none. */
    public Optional<Rows> streamIfRows(String sql) {
        try {
            Statement statement = statement(sql, new Object[0]);
            try {
                boolean isRows = start(statement, sql, new Object[0]);
                while (!isRows && statement.getLargeUpdateCount() != -1) {
                    isRows = moreResults(statement);
                }
                if (isRows) {
                    return Optional.of(new JdbcRows(statement.getResultSet(), this::failure, () -> close(statement)));
                }
            } catch (SQLException e) {
                close(statement);
                throw e;
            }
            close(statement);
            return Optional.empty();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public Rows stream(String select) {
        return streamIfRows(select).orElseThrow(() -> new Failure("The query returns no result. Write a select."));
    }

    /** Looks at the result of a select without reading its rows. */
    <T> T metadata(String select, Mapper<T> reader) {
        try (Statement statement = statement(select, new Object[0]);
                ResultSet results = cancellable(statement).executeQuery(select)) {
            return reader.map(results);
        } catch (SQLException e) {
            throw failure(e);
        } finally {
            running = null;
        }
    }

    private Statement statement(String sql, @Nullable Object[] params) throws SQLException {
        LOG.debug("{}", sql);
        // Users' SQL has no params: a ? in it is theirs, and a temporary table must outlive the statement.
        if (params.length == 0) {
            return connection.createStatement();
        }
        PreparedStatement statement = connection.prepareStatement(sql);
        bind(statement, params);
        return statement;
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] params) throws SQLException {
        for (int i = 0; i < params.length; i++) {
            Object param = params[i];
            if (param == null) {
                statement.setNull(i + 1, Types.NVARCHAR);
            } else {
                statement.setObject(
                        i + 1,
                        param instanceof Instant moment ? LocalDateTime.ofInstant(moment, ZoneOffset.UTC) : param);
            }
        }
    }

    private boolean start(Statement statement, String sql, @Nullable Object[] params) throws SQLException {
        cancellable(statement);
        try {
            return params.length > 0 ? ((PreparedStatement) statement).execute() : statement.execute(sql);
        } finally {
            passOnMessages(statement);
        }
    }

    private Statement cancellable(Statement statement) {
        running = statement;
        requireNotCancelled();
        return statement;
    }

    private boolean moreResults(Statement statement) throws SQLException {
        try {
            return statement.getMoreResults();
        } finally {
            passOnMessages(statement);
        }
    }

    private void passOnMessages(Statement statement) throws SQLException {
        if (!statement.isClosed()) {
            for (SQLWarning message = statement.getWarnings(); message != null; message = message.getNextWarning()) {
                onMessage.accept(String.valueOf(message.getMessage()));
            }
            statement.clearWarnings();
        }
    }

    private void close(Statement statement) {
        running = null;
        try {
            statement.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    /** Whether the transaction can still be read from. */
    public boolean isUsable() {
        return !failed && !cancelled;
    }

    /** Receives what the statements print. */
    public void onMessage(Consumer<String> listener) {
        onMessage = listener;
    }

    /** Does the work under a setting, which does not reach the connection's next borrower even if the work fails. */
    long under(String setting, String undo, LongSupplier work) {
        undoSettings.add(undo);
        execute(setting);
        long result = work.getAsLong();
        execute(undo);
        undoSettings.remove(undo);
        return result;
    }

    /**
     * Stops the running statement and refuses further ones. Any thread may call this. Called again later, it drops a
     * connection whose statement has not stopped, as when the network is gone.
     */
    public void cancel() {
        boolean unheeded = cancelled && System.nanoTime() - cancelledAt > TIME_TO_HEED.toNanos();
        if (!cancelled) {
            cancelledAt = System.nanoTime();
            cancelled = true;
        }
        Optional.ofNullable(helper).ifPresent(Session::cancel);
        Statement statement = Optional.ofNullable(elsewhere).orElse(running);
        try {
            if (statement != null) {
                statement.cancel();
            }
            if (unheeded) {
                drop();
            }
        } catch (SQLException e) {
            LOG.debug("The statement ended before it could be cancelled", e);
        }
    }

    /** Never once it is closed, when the connection may be another borrower's. DuckDB has none to drop, and refuses. */
    private synchronized void drop() throws SQLException {
        if (!closed) {
            connection.unwrap(Connection.class).abort(Runnable::run);
        }
    }

    /** Has {@link #cancel} stop a statement of another connection too, until the returned action is run. */
    public Runnable alsoCancel(Statement foreign) {
        elsewhere = foreign;
        return () -> elsewhere = null;
    }

    /** Has {@link #cancel} stop a session that works for this one too, and gives that session. */
    public Session alsoCancel(Session other) {
        helper = other;
        return other;
    }

    /** For loops in Java, which have no statement to cancel. */
    public void requireNotCancelled() {
        if (cancelled) {
            throw new Failure("The load was stopped.");
        }
    }

    <T> T unwrap(Class<T> driverType) throws SQLException {
        return connection.unwrap(driverType);
    }

    SqlFailure failure(SQLException error) {
        failed = inTransaction;
        return dialect.explain(error);
    }

    @Override
    public void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        try (connection) {
            try {
                restore();
            } catch (SQLException e) {
                // The pool would commit whatever is still open. A closed connection fails its validation instead.
                connection.unwrap(Connection.class).close();
                throw e;
            }
        } catch (SQLException e) {
            LOG.debug("The connection is lost, and its transaction with it", e);
        }
    }

    private void restore() throws SQLException {
        if (inTransaction) {
            connection.rollback();
            connection.setAutoCommit(true);
        }
        for (String sql : undoSettings) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
