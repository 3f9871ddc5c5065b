package io.smelter.control.history;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A run as the history lists it: with how many steps have each status, and not the steps themselves. */
public record RunSummary(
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
        Map<Status, Long> stepCounts) {}
