package io.smelter.control.history;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A run and its steps, in the order of its plan.
 *
 * @param request as it was submitted, with every param's value filled in
 * @param durationMs so far, while it runs
 * @param error why it did not succeed: its first failed step's error
 */
public record Run(
        long id,
        Status status,
        String trigger,
        @Nullable String startedBy,
        @Nullable String schedule,
        @Nullable Long retryOf,
        RunRequest request,
        Instant queuedAt,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Long durationMs,
        @Nullable String error,
        @Nullable String errorCode,
        List<Step> steps) {
    /** Finds the step whose error is the run's. */
    public static Optional<Step> stepWithError(Status status, List<Step> steps) {
        return steps.stream()
                .filter(step -> step.status() == status && step.error() != null)
                .findFirst();
    }

    public Optional<Step> step(String table) {
        return steps.stream()
                .filter(step -> step.table().equalsIgnoreCase(table))
                .findFirst();
    }
}
