package io.smelter.warehouse;

import io.agroal.api.AgroalDataSource;
import io.agroal.api.AgroalDataSourceMetrics;
import io.agroal.api.configuration.supplier.AgroalConnectionPoolConfigurationSupplier;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** An open warehouse: its pool of connections, and the DuckDB in which outside rows are parsed. */
public abstract class Warehouse implements AutoCloseable {
    /**
     * What an engine may use.
     *
     * @param readable the folders in which DuckDB may read files; none leaves it free
     * @param spill where a DuckDB in memory puts what does not fit; a file's goes beside it
     * @param memory DuckDB's memory limit, such as 1GB; null leaves its default
     * @param outageWait how long to wait for a server that is failing over, starting or paused
     */
    public record Options(
            int connections,
            List<Path> readable,
            @Nullable Path spill,
            @Nullable String memory,
            Duration outageWait) {
        /** Waits for no server. */
        public Options(int connections, List<Path> readable, @Nullable Path spill, @Nullable String memory) {
            this(connections, readable, spill, memory, Duration.ZERO);
        }
    }

    static {
        // Both drivers pass times through the JVM's zone, which moves those that fall into a daylight-saving change.
        TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    }

    private final Dialect dialect;
    private final AgroalDataSource pool;

    public Warehouse(Dialect dialect, Options options, Consumer<AgroalConnectionPoolConfigurationSupplier> configure) {
        this.dialect = dialect;
        AgroalDataSourceConfigurationSupplier configuration =
                new AgroalDataSourceConfigurationSupplier().metricsEnabled();
        configure.accept(configuration
                .connectionPoolConfiguration()
                .maxSize(options.connections())
                .validateOnBorrow(true)
                .acquisitionTimeout(Duration.ofSeconds(60)));
        try {
            this.pool = AgroalDataSource.from(configuration);
        } catch (SQLException e) {
            throw dialect.errors().classify(e);
        }
    }

    public Dialect dialect() {
        return dialect;
    }

    /** Borrows a pooled connection, on which each statement commits until {@link Session#begin}. */
    public Session session() {
        try {
            return sessionOn(pool.getConnection());
        } catch (SQLException e) {
            throw dialect.errors().classify(e);
        }
    }

    /** Opens a connection outside the pool, for users' statements, which may change its settings. */
    public Session privateSession() {
        try {
            return sessionOn(connect());
        } catch (SQLException e) {
            throw dialect.errors().classify(e);
        }
    }

    /** Opens a private session for a script, whose errors must not be lost among rows that nobody reads. */
    public Session scriptSession() {
        return privateSession();
    }

    protected Session sessionOn(Connection connection) {
        return new Session(connection, dialect, locking());
    }

    /** Gives the engine's ways with locks, or null if its sessions never wait for one. */
    protected @Nullable Locking locking() {
        return null;
    }

    protected abstract Connection connect() throws SQLException;

    /**
     * Borrows a session for work on the control tables. That work is short, so it ends if the server stays silent or a lock stays taken.
     */
    protected Session briefSession() {
        return session();
    }

    /** Lets the statements of a {@link #read} or a {@link #transaction} take as long as they need. Their waits for locks stay limited. */
    public void allowLong(Session session) {}

    /** Reads the control tables. */
    public <T> T read(Function<Session, T> work) {
        try (Session session = briefSession()) {
            return work.apply(session);
        }
    }

    /**
     * Reads users' tables on a private session. It may wait for a load, and must not hold a connection that loads need.
     */
    public <T> T readAside(Function<Session, T> work) {
        try (Session session = privateSession()) {
            return work.apply(session);
        }
    }

    /** Commits work on the control tables, unless it throws. */
    public <T> T transaction(Function<Session, T> work) {
        try (Session session = briefSession().begin()) {
            T result = work.apply(session);
            session.commit();
            return result;
        }
    }

    /** Commits work on the control tables that has no result. */
    public void write(Consumer<Session> work) {
        transaction(session -> {
            work.accept(session);
            return true;
        });
    }

    /**
     * Checks that the warehouse answers.
     *
     * @throws Failure if it does not
     */
    public void ping() {
        read(session -> session.number("select count(*) from etl.migrations"));
    }

    /** Closes the pool's connections, those in use too. */
    protected void closeConnections() {
        pool.flush(AgroalDataSource.FlushMode.ALL);
    }

    /** Opens a DuckDB session in which to parse files, if the engine cannot do that itself. The caller closes it. */
    public abstract Optional<Session> separateIntake();

    /** Does the upkeep that is best not done while somebody waits for a load. A server sees to its own. */
    public void tidy() {}

    /** Says whether other processes may be working in it too. */
    public final boolean isShared() {
        return dialect.capabilities().isShared();
    }

    public AgroalDataSourceMetrics poolMetrics() {
        return pool.getMetrics();
    }

    public DataSource dataSource() {
        return pool;
    }

    @Override
    public void close() {
        pool.close();
    }
}
