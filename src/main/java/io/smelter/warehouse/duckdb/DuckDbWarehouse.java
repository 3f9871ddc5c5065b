package io.smelter.warehouse.duckdb;

import io.smelter.app.Options;
import io.smelter.error.ErrorCode;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** The embedded engine. */
public final class DuckDbWarehouse extends Warehouse {
    private final DuckDbInstance instance;
    private final Optional<Checkpoints> checkpoints;
    private final Optional<DiskReserve> reserve;
    private volatile boolean invalidated;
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
        if (invalidated) {
            reopen();
        }
        return super.session();
    }

    private synchronized void reopen() {
        if (invalidated) {
            closeConnections();
            instance.reopen();
            reopenings++;
            invalidated = false;
        }
    }

    /** Reads again if the database was invalidated or reopened during the read. */
    @Override
    public <T> T read(Function<Session, T> work) {
        int before = reopenings();
        try {
            return recovering(() -> super.read(work));
        } catch (SqlFailure e) {
            if (!invalidated && reopenings() == before) {
                throw e;
            }
            return recovering(() -> super.read(work));
        }
    }

    private synchronized int reopenings() {
        return reopenings;
    }

    @Override
    public <T> T transaction(Function<Session, T> work) {
        reserve.ifPresent(DiskReserve::fill);
        checkpoints.ifPresent(Checkpoints::awaitPauseEnd);
        return recovering(() -> super.transaction(work));
    }

    private <T> T recovering(Supplier<T> work) {
        try {
            return work.get();
        } catch (SqlFailure e) {
            recoverFrom(e);
            throw e;
        }
    }

    /** Frees some reserved room after a full disk, and notes whether the database has to be opened again. */
    synchronized void recoverFrom(SqlFailure failure) {
        if (failure.code() == ErrorCode.DISK_FULL) {
            reserve.ifPresent(DiskReserve::releaseSome);
        }
        invalidated = instance.isInvalidated();
    }

    @Override
    protected Connection connect() throws SQLException {
        return instance.connect();
    }

    /** Turns streaming off, because the driver loses an error that a streamed result meets early. */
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
    public void close() {
        super.close();
        reserve.ifPresent(DiskReserve::release);
        instance.close();
    }
}
