package io.smelter.warehouse;

import io.smelter.error.Failure;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Paces the attempts to reach a warehouse that is failing over, starting or paused. The limit is on all the outages that one
 * instance meets, so that a load which itself brings the server down is not repeated for ever.
 */
public final class OutageWait {
    private static final Logger LOG = LoggerFactory.getLogger(OutageWait.class);
    private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(4));

    private final Retry retry;
    private Duration left;
    private long attemptStart = System.nanoTime();

    /** {@code cancelled} ends a pause early. */
    public OutageWait(Duration limit, BooleanSupplier cancelled) {
        this.left = limit;
        this.retry = new Retry(BACKOFF::after, cancelled);
    }

    /** Starts the clock again, after a time in which the warehouse answered. */
    public void restartClock() {
        attemptStart = System.nanoTime();
    }

    /** Pauses after an attempt that failed, and says whether there was time left for another. */
    public boolean pause(Failure failure) {
        left = left.minusNanos(System.nanoTime() - attemptStart);
        restartClock();
        if (left.isNegative() || left.isZero()) {
            return false;
        }
        if (retry.attempt() == 1) {
            LOG.warn("Waiting up to {} s for the warehouse: {}", left.toSeconds(), failure.error());
        }
        Duration pause = Collections.min(List.of(BACKOFF.after(retry.attempt()), left));
        left = left.minus(pause);
        retry.awaitNext(pause);
        restartClock();
        return true;
    }
}
