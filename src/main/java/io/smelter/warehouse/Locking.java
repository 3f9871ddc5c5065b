package io.smelter.warehouse;

import java.sql.SQLException;
import java.time.Duration;

/** How a server's sessions limit their waits for locks, and how they commit without holding locks between two requests. */
public interface Locking {
    /** Gives the statement after which a session waits this long at most for each lock. */
    String timeout(Duration wait);

    /** Gives the statement after which a session waits for locks without a limit. */
    String noTimeout();

    /** Wraps an update so that it ends its batch with an error if it changes no row. */
    String requireChange(String update);

    /** Says whether an error is that of {@link #requireChange}. */
    boolean isUnchanged(SQLException error);

    /** Gives one batch that runs the statements and, unless one of them fails, commits. */
    String thenCommit(String statements);

    /** Gives how many rows of a control table one statement may lock. */
    default long maxRowLocks() {
        return Long.MAX_VALUE;
    }
}
