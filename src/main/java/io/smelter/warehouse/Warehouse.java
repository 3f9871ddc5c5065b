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
     */
    public record Options(
            int connections,
            List<Path> readable,
            @Nullable Path spill,
            @Nullable String memory) {}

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
            throw dialect.explain(e);
        }
    }

    public Dialect dialect() {
        return dialect;
    }

    /** A pooled connection on which each statement commits, until {@link Session#begin}. */
    public Session session() {
        try {
            return new Session(pool.getConnection(), dialect);
        } catch (SQLException e) {
            throw dialect.explain(e);
        }
    }

    /** A connection that nobody gets afterwards, for users' statements, which may change its settings. */
    public Session privateSession() {
        try {
            return new Session(connect(), dialect);
        } catch (SQLException e) {
            throw dialect.explain(e);
        }
    }

    /** A private one for statements whose rows nobody reads, and whose errors must not be lost among them. */
    public Session scriptSession() {
        return privateSession();
    }

    protected abstract Connection connect() throws SQLException;

    /** The same for work on the control tables, which is short, so that a server's silence can end it. */
    protected Session briefSession() {
        return session();
    }

    /** Lets the statements of a {@link #read} or a {@link #transaction} take as long as they need. */
    public void allowLong(Session session) {}

    /** For the control tables. */
    public <T> T read(Function<Session, T> work) {
        try (Session session = briefSession()) {
            return work.apply(session);
        } catch (SqlFailure e) {
            notice(e);
            throw e;
        }
    }

    /** For reading users' tables, which may wait for a load, and must not take the connections that the loads need. */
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
        } catch (SqlFailure e) {
            notice(e);
            throw e;
        }
    }

    /** The same, for work that has no result. */
    public void write(Consumer<Session> work) {
        transaction(session -> {
            work.accept(session);
            return true;
        });
    }

    /** For an engine that has to help itself after some errors. */
    public void notice(SqlFailure failure) {}

    /** Closes the pool's connections, those in use too. */
    protected void closeConnections() {
        pool.flush(AgroalDataSource.FlushMode.ALL);
    }

    /** A DuckDB session beside the load's, where that one cannot parse files itself. The caller closes it. */
    public abstract Optional<Session> separateIntake();

    /** Does the upkeep that is best not done while somebody waits for a load. A server sees to its own. */
    public void tidy() {}

    /** Whether other processes may be working in it too. */
    public abstract boolean isShared();

    /** The class that speaks this engine's SQL for Quartz, whose triggers a shared warehouse keeps. */
    public String quartzDelegate() {
        return "org.quartz.impl.jdbcjobstore.StdJDBCDelegate";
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
