package io.smelter.control.history;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.smelter.control.Status;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table's part in a run. A failed step's counts say what it read before it was rolled back.
 *
 * @param after the tables whose steps it waits for
 * @param durationMs so far, while it runs
 * @param reads which of the source's rows it read, and why
 * @param watermark as the step left it
 */
public record Step(
        String table,
        Status status,
        List<String> after,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        @Nullable Long durationMs,
        @Nullable String reads,
        @Nullable String watermark,
        RowCounts rows,
        List<RejectReason> rejects,
        List<LookupCounts> lookups,
        List<String> warnings,
        List<String> messages,
        List<FailedCheck> failedChecks,
        @Nullable String error,
        @Nullable String errorCode,
        @JsonIgnore WithoutData withoutData) {

    /** The step's error and warnings for callers that may see no values from the data. */
    public record WithoutData(@Nullable String error, List<String> warnings) {}
}
