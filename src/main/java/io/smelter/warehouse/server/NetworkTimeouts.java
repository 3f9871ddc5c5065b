package io.smelter.warehouse.server;

import io.smelter.error.ErrorCode;
import io.smelter.warehouse.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives up on a server that has stopped answering. Only the first caller waits for the time-out. Those that were queued
 * behind it fail at once, or each would wait as long again.
 */
final class NetworkTimeouts {
    /** How long a login, or a statement on the control tables, may go without an answer. */
    static final int MILLIS_TO_ANSWER = 30_000;

    private static final int MILLIS_TO_VALIDATE = 5_000;
    private static final Duration FAIL_FAST_PERIOD = Duration.ofSeconds(2);

    private record Timeout(SqlFailure failure, long at) {}

    private volatile @Nullable Timeout last;
    private volatile long validationsResume = System.nanoTime();

    static void limit(Connection connection, int millis) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, millis);
    }

    /** Validates a connection by setting its lock time-out, and so leaves it with the usual time-outs, whatever its last borrower set. */
    boolean answers(Connection connection, String lockTimeout) {
        long start = System.nanoTime();
        if (start - validationsResume < 0) {
            return false;
        }
        try (Statement statement = connection.createStatement()) {
            // A statement's own time-out only sends a cancel, and waits for the answer to that.
            limit(connection, MILLIS_TO_VALIDATE);
            statement.execute(lockTimeout);
            limit(connection, MILLIS_TO_ANSWER);
            return true;
        } catch (SQLException e) {
            if (lasted(start, MILLIS_TO_VALIDATE)) {
                validationsResume = System.nanoTime() + FAIL_FAST_PERIOD.toNanos();
            }
            return false;
        }
    }

    <T> T unlessJustTimedOut(Supplier<T> work) {
        long start = System.nanoTime();
        Timeout met = last;
        if (met != null && start - met.at() < FAIL_FAST_PERIOD.toNanos()) {
            throw new SqlFailure(met.failure().error(), 0, true, met.failure());
        }
        try {
            return work.get();
        } catch (SqlFailure e) {
            if (e.code() == ErrorCode.CONNECTION_FAILED && lasted(start, MILLIS_TO_VALIDATE)) {
                last = new Timeout(e, System.nanoTime());
            }
            throw e;
        }
    }

    private static boolean lasted(long start, int millis) {
        return Duration.ofNanos(System.nanoTime() - start).toMillis() >= millis;
    }
}
