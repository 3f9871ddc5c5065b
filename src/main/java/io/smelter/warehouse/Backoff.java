package io.smelter.warehouse;

import java.time.Duration;

/** Gives the waits after transient failures: a second, and then twice as long each time, up to a limit. */
public record Backoff(Duration longest) {
    /** The waits between a load's attempts, which are short because a caller may be waiting for the run. */
    public static final Backoff OF_A_LOAD = new Backoff(Duration.ofSeconds(30));

    public Duration after(int failures) {
        return Duration.ofSeconds(Math.min(1L << Math.min(failures - 1, 20), longest.toSeconds()));
    }
}
