package io.smelter.control.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a step reports besides its row counts.
 *
 * @param reads which of the source's rows it read, and why
 * @param warningsWithoutData absent from what control schema 1 stored
 * @param messages what a script printed
 */
public record Notes(
        @Nullable String reads,
        List<RejectReason> rejects,
        List<LookupCounts> lookups,
        List<String> warnings,
        @Nullable List<String> warningsWithoutData,
        List<String> messages,
        List<FailedCheck> failedChecks) {
    public static final Notes NONE = new Notes(null, List.of(), List.of(), List.of(), List.of(), List.of(), List.of());
}
