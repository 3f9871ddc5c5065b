package io.smelter.warehouse;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/**
 * Counts the attempts at one piece of work, and waits between them. The caller keeps the loop, because each has its own
 * idea of which faults are worth another attempt. An instance belongs to one thread.
 */
public final class Retry {
    private static final long NANOS_BETWEEN_CHECKS = Duration.ofMillis(50).toNanos();

    private final IntFunction<Duration> delay;
    private final BooleanSupplier cancelled;
    private int attempt = 1;

    /**
     * Starts at the first attempt.
     *
     * @param delay gives the wait after an attempt of this number
     * @param cancelled is asked every 50 ms during a wait, and ends it by returning true or by throwing
     */
    public Retry(IntFunction<Duration> delay, BooleanSupplier cancelled) {
        this.delay = delay;
        this.cancelled = cancelled;
    }

    /** Gives the number of the present attempt, counting from 1. */
    public int attempt() {
        return attempt;
    }

    /** Says whether another attempt may follow the present one, if so many may follow the first. */
    public boolean isWithin(int retries) {
        return attempt <= retries;
    }

    /** Waits for the usual delay or until it is cancelled, and moves on to the next attempt. */
    public void awaitNext() {
        awaitNext(delay.apply(attempt));
    }

    /** Waits for this long or until it is cancelled, and moves on to the next attempt. */
    public void awaitNext(Duration wait) {
        long end = System.nanoTime() + wait.toNanos();
        for (long left = wait.toNanos(); left > 0 && !cancelled.getAsBoolean(); left = end - System.nanoTime()) {
            LockSupport.parkNanos(Math.min(left, NANOS_BETWEEN_CHECKS));
        }
        attempt++;
    }
}
