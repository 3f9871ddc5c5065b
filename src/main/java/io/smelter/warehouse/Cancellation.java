package io.smelter.warehouse;

import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tracks the statements that a session is running, so that any other thread can cancel them. */
final class Cancellation {
    private static final Logger LOG = LoggerFactory.getLogger(Cancellation.class);
    private static final Duration TIME_TO_HEED = Duration.ofSeconds(3);

    private volatile boolean requested;
    private volatile long requestedAt;
    private volatile @Nullable Statement own;
    private volatile @Nullable Statement foreign;
    private volatile @Nullable Session helper;

    void running(@Nullable Statement statement) {
        own = statement;
    }

    void runningElsewhere(@Nullable Statement statement) {
        foreign = statement;
    }

    void helpedBy(Session session) {
        helper = session;
    }

    boolean isRequested() {
        return requested;
    }

    /** Cancels what is running, and says whether an earlier request has gone unanswered for too long. */
    boolean request() {
        boolean unheeded = requested && System.nanoTime() - requestedAt > TIME_TO_HEED.toNanos();
        if (!requested) {
            requestedAt = System.nanoTime();
            requested = true;
        }
        Optional.ofNullable(helper).ifPresent(Session::cancel);
        Statement statement = Optional.ofNullable(foreign).orElse(own);
        try {
            if (statement != null) {
                statement.cancel();
            }
        } catch (SQLException e) {
            LOG.debug("The statement ended before it could be cancelled", e);
        }
        return unheeded;
    }
}
