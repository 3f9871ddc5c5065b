package io.smelter.project;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What stops a load from committing.
 *
 * @param maxShrink how many of its rows a load from outside may take from the table
 * @param retries how often a transient fault is tried again
 * @param timeout how long one attempt may take; null for ever
 */
public record Safeguards(
        Limit maxRejects,
        Limit maxShrink,
        List<Check> checks,
        int retries,
        @Nullable Duration timeout) {
    public static final int DEFAULT_RETRIES = 3;
}
