package io.smelter.control.queue;

import io.smelter.control.RunRequest;
import io.smelter.control.Unit;
import io.smelter.project.read.InputSignature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run was queued with, which never changes.
 *
 * @param inputs absent for a run that was queued before they were recorded
 * @param commandWorker for a run from the command line, the one process that may work on it
 */
public record QueuedRun(
        long runId,
        String trigger,
        boolean isRefused,
        RunRequest request,
        List<Unit> units,
        String projectHash,
        String routinesHash,
        @Nullable InputSignature inputs,
        @Nullable String commandWorker,
        @Nullable Delivery delivery) {
    /** Gives the one process that may work on the unit, or null if any service may. */
    public @Nullable String owner(Unit unit) {
        return delivery != null && unit.steps().contains(delivery.step()) ? delivery.worker() : commandWorker;
    }
}
