package io.smelter.warehouse;

import java.time.Duration;

/** How long to wait after a transient {@link Failure}: a second, and twice as long each time up to a limit. */
public record Backoff(Duration longest) {
    /** For what somebody is waiting for. */
    public static final Backoff OF_A_LOAD = new Backoff(Duration.ofSeconds(30));

    public Duration after(int failures) {
        return Duration.ofSeconds(Math.min(1L << Math.min(failures - 1, 20), longest.toSeconds()));
    }
}
