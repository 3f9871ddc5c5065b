package io.smelter.warehouse;

import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Secrets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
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

    /** How many rows a driver that would otherwise hold a whole result fetches at a time. */
    private static final int FETCH_SIZE = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Session.class);

    /** The log that {@code SMELTER_LOG_SQL} turns on. */
    private static final Logger SQL_LOG = LoggerFactory.getLogger("io.smelter.sql");

    private final Connection connection;
    private final Dialect dialect;
    private final List<String> undoSettings = new ArrayList<>();
    private final Cancellation cancellation = new Cancellation();
    private Consumer<String> onMessage = message -> {};
    private final @Nullable Locking locking;
    private @Nullable Catalog catalog;

    /** The statements that {@link #commitIf} has not sent yet. It is null outside that method. */
    private @Nullable List<BoundStatement> unsent;

    private boolean inTransaction;
    private boolean hasUncommitted;
    private boolean failed;
    private boolean closed;

    Session(Connection connection, Dialect dialect) {
        this(connection, dialect, null);
    }

    /** {@code locking} is null for an engine that never waits for a lock. */
    Session(Connection connection, Dialect dialect, @Nullable Locking locking) {
        this.connection = connection;
        this.dialect = dialect;
        this.locking = locking;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Catalog catalog() {
        if (catalog == null) {
            catalog = dialect.catalog(this);
        }
        return catalog;
    }

    public BulkLoader bulkLoader() {
        return dialect.bulkLoader(this);
    }

    /** Starts a transaction, of which nothing is kept until {@link #commit}. Without one, each statement commits. */
    public Session begin() {
        try {
            connection.setAutoCommit(false);
            inTransaction = true;
            catalog().afterBegin();
            return this;
        } catch (SQLException e) {
            close();
            throw failure(e);
        } catch (SqlFailure e) {
            close();
            throw e;
        }
    }

    public void commit() {
        prepareToCommit();
        if (!hasUncommitted) {
            return;
        }
        SQL_LOG.debug("commit");
        try {
            connection.commit();
            hasUncommitted = false;
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    private void prepareToCommit() {
        // The drivers return normally from committing a transaction that the engine has rolled back.
        if (failed) {
            throw new IllegalStateException("A transaction cannot commit after an error");
        }
        catalog().prepareCommit();
        requireNotCancelled();
    }

    /**
     * Does the last writes and commits, if each of the fences changes a row. Otherwise it gives false, and the transaction can only roll back.
     *
     * <p>A server gets the fences, the writes and the commit in one request, so a process that freezes or loses its network
     * never holds their locks. Until then {@link #execute} only collects its statement, and gives 0. A query among the writes has
     * the collected ones sent first, so that it sees them.
     */
    public boolean commitIf(List<BoundStatement> fences, Runnable writes) {
        Locking server = locking;
        if (server == null) {
            writes.run();
            if (!fences.stream()
                    .allMatch(fence -> execute(fence.sql(), fence.values().toArray()) > 0)) {
                markFailed();
                return false;
            }
            commit();
            return true;
        }
        prepareToCommit();
        List<BoundStatement> batch = new ArrayList<>();
        unsent = batch;
        try {
            writes.run();
        } finally {
            unsent = null;
        }
        // The fences go first, so that a transaction that they refuse holds no control row while it rolls back.
        batch.addAll(
                0,
                fences.stream()
                        .map(fence -> new BoundStatement(server.requireChange(fence.sql()), fence.values()))
                        .toList());
        try {
            send(batch, server::thenCommit);
            hasUncommitted = false;
            return true;
        } catch (SqlFailure e) {
            if (e.getCause() instanceof SQLException error && server.isUnchanged(error)) {
                return false;
            }
            throw e;
        }
    }

    /** Sends statements in one request. The log gets them without their values, which may come from the data. */
    private void send(List<BoundStatement> batch, UnaryOperator<String> wrap) {
        String logged = wrap.apply(batch.stream().map(BoundStatement::sql).collect(joining("; ")));
        String sql =
                wrap.apply(batch.stream().map(each -> each.withValues(dialect)).collect(joining("; ")));
        batch.clear();
        run(logged, sql, new Object[0], results -> true, ignored -> {});
    }

    /** Has each later statement fail with {@link ErrorCode#LOCK_TIMEOUT} once it has waited this long for a lock. */
    public void limitLockWaits(Duration wait) {
        if (locking != null) {
            execute(locking.timeout(wait));
        }
    }

    public void allowLockWaits() {
        if (locking != null) {
            execute(locking.noTimeout());
        }
    }

    /** Gives how many rows of a control table one statement may lock. */
    public long maxRowLocks() {
        return locking == null ? Long.MAX_VALUE : locking.maxRowLocks();
    }

    /** Runs a statement or batch, and returns how many rows its last statement changed. */
    public long execute(String sql, @Nullable Object... params) {
        if (unsent != null) {
            unsent.add(BoundStatement.of(sql, params));
            return 0;
        }
        return run(sql, sql, params, results -> true, ignored -> {});
    }

    public <T> List<T> query(String sql, Mapper<T> row, @Nullable Object... params) {
        List<T> rows = new ArrayList<>();
        run(sql, sql, params, row, rows::add);
        return rows;
    }

    /** Runs a query, and gives nothing after an error that the engine's transaction is known to survive. */
    public <T> Optional<List<T>> queryUnless(Predicate<SqlFailure> harmless, String sql, Mapper<T> row) {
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

    private <T> long run(String logged, String sql, @Nullable Object[] params, Mapper<T> row, Consumer<T> into) {
        try (Command command = command(logged, sql, params)) {
            start(command);
            for (ResultSet next; (next = command.nextRows()) != null; ) {
                try (ResultSet results = next) {
                    while (results.next()) {
                        into.accept(row.map(results));
                    }
                }
            }
            return command.changed();
        } catch (SQLException e) {
            throw failure(e).of(sql);
        } finally {
            cancellation.running(null);
        }
    }

    /** Streams the first result set that the SQL returns. It gives nothing if there is none. */
    public Optional<Rows> streamIfRows(String sql) {
        try {
            Command command = command(sql, sql);
            try {
                start(command);
                command.statement().setFetchSize(FETCH_SIZE);
                ResultSet results = command.nextRows();
                if (results != null) {
                    return Optional.of(new JdbcRows(
                            results,
                            dialect.columns(results.getMetaData()),
                            JdbcRows::byType,
                            this::failure,
                            () -> close(command)));
                }
            } catch (SQLException e) {
                close(command);
                throw e;
            }
            close(command);
            return Optional.empty();
        } catch (SQLException e) {
            throw failure(e).of(sql);
        }
    }

    public Rows stream(String select) {
        return streamIfRows(select)
                .orElseThrow(() -> new Failure(ErrorCode.SQL_ERROR, "The query returns no result. Write a select."));
    }

    /** Looks at the result of a select without reading its rows. */
    public <T> T metadata(String select, Mapper<T> reader) {
        try (Command command = command(select, select)) {
            start(command);
            try (ResultSet results = command.statement().executeQuery(select)) {
                return reader.map(results);
            }
        } catch (SQLException e) {
            throw failure(e).of(select);
        } finally {
            cancellation.running(null);
        }
    }

    private Command command(String logged, String sql, @Nullable Object... params) throws SQLException {
        if (unsent != null && !unsent.isEmpty()) {
            send(unsent, UnaryOperator.identity());
        }
        if (SQL_LOG.isDebugEnabled()) {
            SQL_LOG.debug("{}", Secrets.hideInSql(logged));
        }
        hasUncommitted = true;
        return new Command(connection, dialect, sql, params, onMessage);
    }

    /** Registers the statement before it checks for a cancel, so that one from another thread is never missed. */
    private void start(Command command) {
        cancellation.running(command.statement());
        requireNotCancelled();
    }

    private void close(Command command) {
        cancellation.running(null);
        try {
            command.close();
        } catch (SQLException e) {
            throw failure(e);
        }
    }

    public boolean inTransaction() {
        return inTransaction;
    }

    /** Says whether the transaction can still be read from. */
    public boolean isUsable() {
        return !failed && !cancellation.isRequested();
    }

    /** Receives what the statements print. */
    public void onMessage(Consumer<String> listener) {
        onMessage = listener;
    }

    /** Does the work under a setting, which does not reach the connection's next borrower even if the work fails. */
    public long under(String setting, String undo, LongSupplier work) {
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
        if (cancellation.request()) {
            drop();
        }
    }

    /**
     * Aborts the connection, unless it is closed and may be another borrower's. DuckDB refuses, having no network
     * connection.
     */
    private synchronized void drop() {
        try {
            if (!closed) {
                connection.unwrap(Connection.class).abort(Runnable::run);
            }
        } catch (SQLException e) {
            LOG.debug("The connection was not dropped", e);
        }
    }

    /** Has {@link #cancel} stop a statement of another connection too, until the returned action is run. */
    public Runnable alsoCancel(Statement foreign) {
        cancellation.runningElsewhere(foreign);
        return () -> cancellation.runningElsewhere(null);
    }

    /** Has {@link #cancel} stop a session that works for this one too, and gives that session. */
    public Session alsoCancel(Session other) {
        cancellation.helpedBy(other);
        return other;
    }

    /** Throws if the session was cancelled. Loops in Java call this, since they have no statement to cancel. */
    public void requireNotCancelled() {
        if (cancellation.isRequested()) {
            throw new Failure(ErrorCode.CANCELLED, "The load was stopped.");
        }
    }

    public <T> T unwrap(Class<T> driverType) throws SQLException {
        hasUncommitted = true;
        return connection.unwrap(driverType);
    }

    /** Gives the driver's connection for a statement that JDBC cannot run, and logs that statement. */
    public <T> T unwrap(Class<T> driverType, String sql) throws SQLException {
        SQL_LOG.debug("{}", sql);
        requireNotCancelled();
        return unwrap(driverType);
    }

    /** Notes that the engine has ended the transaction, so that it is neither read from nor committed. */
    public void markFailed() {
        failed = inTransaction;
    }

    public SqlFailure failure(SQLException error) {
        markFailed();
        return dialect.errors().classify(error);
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
            if (hasUncommitted) {
                connection.rollback();
            }
            connection.setAutoCommit(true);
        }
        for (String sql : undoSettings) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }
}
