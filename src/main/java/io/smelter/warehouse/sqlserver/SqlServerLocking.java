package io.smelter.warehouse.sqlserver;

import io.smelter.warehouse.Locking;
import java.sql.SQLException;
import java.time.Duration;

/** SQL Server's lock time-out, and its batch that commits. */
final class SqlServerLocking implements Locking {
    /** Numbers from 50,000 are the application's own. */
    private static final int UNCHANGED = 50_001;

    /** Each lock takes about 100 bytes of the server's memory, and error 1204 hits every user once that runs out. */
    private static final long MAX_ROW_LOCKS = 1_000_000;

    @Override
    public String timeout(Duration wait) {
        return "set lock_timeout " + wait.toMillis();
    }

    @Override
    public String noTimeout() {
        return "set lock_timeout -1";
    }

    @Override
    public String requireChange(String update) {
        return update + "; if @@rowcount = 0 throw " + UNCHANGED + ", 'The update changed no row.', 1";
    }

    @Override
    public boolean isUnchanged(SQLException error) {
        return error.getErrorCode() == UNCHANGED;
    }

    /** Repeats a setting that a user's SQL may have turned off. Without it, the batch would commit after an error. */
    @Override
    public String thenCommit(String statements) {
        return "set xact_abort on; " + statements + "; COMMIT TRAN";
    }

    @Override
    public long maxRowLocks() {
        return MAX_ROW_LOCKS;
    }
}
