package io.smelter.warehouse.sqlserver;

import io.smelter.warehouse.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives up on a server that has stopped answering. The first to find that out has waited for it, and those who were in
 * line behind it are told at once, or each would wait as long again.
 */
final class NetworkTimeouts {
    /** How long a login, or a statement on the control tables, may go without an answer. */
    static final int MILLIS_TO_ANSWER = 30_000;

    private static final int MILLIS_TO_VALIDATE = 5_000;
    private static final Duration STILL_NEWS = Duration.ofSeconds(2);

    private record Met(SqlFailure failure, long at) {}

    private volatile @Nullable Met last;
    private volatile long validationsResume = System.nanoTime();

    static void limit(Connection connection, int millis) throws SQLException {
        connection.setNetworkTimeout(Runnable::run, millis);
    }

    /** Leaves the connection with the usual limit, whatever its last borrower had. */
    boolean answers(Connection connection) {
        long start = System.nanoTime();
        if (start - validationsResume < 0) {
            return false;
        }
        try {
            // The time-out of isValid only sends a cancel, and waits for the answer to that.
            limit(connection, MILLIS_TO_VALIDATE);
            if (connection.isValid(0)) {
                limit(connection, MILLIS_TO_ANSWER);
                return true;
            }
        } catch (SQLException e) {
            return false;
        }
        if (lasted(start, MILLIS_TO_VALIDATE)) {
            validationsResume = System.nanoTime() + STILL_NEWS.toNanos();
        }
        return false;
    }

    <T> T unlessJustMet(Supplier<T> work) {
        long start = System.nanoTime();
        Met met = last;
        if (met != null && start - met.at() < STILL_NEWS.toNanos()) {
            throw new SqlFailure(met.failure().getMessage(), 0, true, met.failure());
        }
        try {
            return work.get();
        } catch (SqlFailure e) {
            if (e.getCause() instanceof SQLException cause
                    && SqlServerFaults.isConnectionLost(cause)
                    && lasted(start, MILLIS_TO_VALIDATE)) {
                last = new Met(e, System.nanoTime());
            }
            throw e;
        }
    }

    private static boolean lasted(long start, int millis) {
        return Duration.ofNanos(System.nanoTime() - start).toMillis() >= millis;
    }
}
