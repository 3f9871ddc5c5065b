package io.smelter.cli;

import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.error.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Shows a run's progress in a few lines of the terminal, which are redrawn until it ends and then erased. */
final class LiveProgress {
    private static final int MILLIS_PER_FRAME = 200;
    private static final int BAR_WIDTH = 24;

    private LiveProgress() {}

    static void show(Supplier<Run> run, CompletableFuture<?> over) {
        while (!over.isDone()) {
            Terminal.redraw(frame(run));
            over.copy()
                    .completeOnTimeout(null, MILLIS_PER_FRAME, TimeUnit.MILLISECONDS)
                    .join();
        }
        Terminal.redraw(List.of());
    }

    private static List<String> frame(Supplier<Run> run) {
        try {
            return frame(run.get());
        } catch (Failure e) {
            // The run survives a lost connection, so its display must too.
            return List.of("Waiting for the warehouse. " + e.getMessage());
        }
    }

    static List<String> frame(Run run) {
        int all = run.steps().size();
        long done =
                run.steps().stream().filter(step -> step.status().isFinished()).count();
        long failed = run.steps().stream()
                .filter(step -> step.status() == Status.FAILED)
                .count();
        int filled = (int) (BAR_WIDTH * done / Math.max(all, 1));
        List<String> lines = new ArrayList<>();
        lines.add("Run " + run.id() + "  " + "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled) + "  " + done + " of "
                + Figures.counted(all, "table") + (failed > 0 ? ", " + failed + " failed" : "") + "  "
                + Figures.duration(run.durationMs()));
        run.steps().stream()
                .filter(step -> step.status() == Status.RUNNING)
                .forEach(step -> lines.add("  " + step.table() + "  " + Figures.duration(step.durationMs())));
        return lines;
    }
}
