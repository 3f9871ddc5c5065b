package io.smelter.warehouse.postgres;

import io.smelter.warehouse.Locking;
import java.sql.SQLException;
import java.time.Duration;

/** PostgreSQL's lock time-out, and its batch that commits. */
final class PostgresLocking implements Locking {
    private static final String DIVISION_BY_ZERO = "22012";

    @Override
    public String timeout(Duration wait) {
        return "set lock_timeout = " + wait.toMillis();
    }

    @Override
    public String noTimeout() {
        return timeout(Duration.ZERO);
    }

    /** Divides by the number of changed rows, because plain SQL has no statement that raises an error. */
    @Override
    public String requireChange(String update) {
        return "with changed as (" + update + " returning 1) select 1 / count(*) from changed";
    }

    @Override
    public boolean isUnchanged(SQLException error) {
        return DIVISION_BY_ZERO.equals(error.getSQLState());
    }

    @Override
    public String thenCommit(String statements) {
        return statements + "; COMMIT";
    }
}
