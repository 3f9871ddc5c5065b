package io.smelter.warehouse.duckdb;

import io.smelter.app.Options;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** The embedded engine. */
public final class DuckDbWarehouse extends Warehouse {
    private final DuckDbInstance instance;
    private final Optional<Checkpoints> checkpoints;
    private final Optional<DiskReserve> reserve;
    private volatile boolean givenUp;
    private int reopenings;

    private DuckDbWarehouse(DuckDbInstance instance, Optional<Path> file, Options options) {
        super(DuckDbInstance.DIALECT, options, pool -> {
            var factory = pool.connectionValidator(DuckDbWarehouse::isOpen)
                    .connectionFactoryConfiguration()
                    .connectionProviderClass(DuckDBDriver.class)
                    .jdbcUrl(instance.url());
            DuckDbInstance.PROPERTIES.forEach(factory::jdbcProperty);
        });
        this.instance = instance;
        this.checkpoints = file.map(found -> new Checkpoints(found, this));
        this.reserve = file.map(DiskReserve::new);
    }

    public static DuckDbWarehouse at(@Nullable Path file, Options options) {
        return new DuckDbWarehouse(new DuckDbInstance(file, options), Optional.ofNullable(file), options);
    }

    private static boolean isOpen(Connection connection) {
        try {
            return !connection.isClosed();
        } catch (SQLException e) {
            return false;
        }
    }

    @Override
    public Session session() {
        if (givenUp) {
            reopen();
        }
        return super.session();
    }

    private synchronized void reopen() {
        if (givenUp) {
            closeConnections();
            instance.reopen();
            reopenings++;
            givenUp = false;
        }
    }

    /** A read that a failed checkpoint got in the way of is made again. */
    @Override
    public <T> T read(Function<Session, T> work) {
        int before = reopenings();
        try {
            return super.read(work);
        } catch (SqlFailure e) {
            if (!givenUp && reopenings() == before) {
                throw e;
            }
            return super.read(work);
        }
    }

    private synchronized int reopenings() {
        return reopenings;
    }

    @Override
    public <T> T transaction(Function<Session, T> work) {
        reserve.ifPresent(DiskReserve::fill);
        checkpoints.ifPresent(Checkpoints::giveWay);
        return super.transaction(work);
    }

    @Override
    public synchronized void notice(SqlFailure failure) {
        if (failure.isDiskFull()) {
            reserve.ifPresent(DiskReserve::releaseSome);
        }
        givenUp = instance.isGivenUp();
    }

    @Override
    protected Connection connect() throws SQLException {
        return instance.connect();
    }

    /** The driver loses an error that a streamed result meets early. */
    @Override
    public Session scriptSession() {
        Session session = privateSession();
        try {
            session.execute("set " + DuckDBDriver.JDBC_STREAM_RESULTS + " = false");
            return session;
        } catch (SqlFailure e) {
            session.close();
            throw e;
        }
    }

    @Override
    public void tidy() {
        checkpoints.ifPresent(Checkpoints::takeIfDue);
    }

    @Override
    public Optional<Session> separateIntake() {
        return Optional.empty();
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public void close() {
        super.close();
        reserve.ifPresent(DiskReserve::release);
        instance.close();
    }
}
