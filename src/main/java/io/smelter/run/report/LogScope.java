package io.smelter.run.report;

import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Marks the thread's log entries with the run and the table that they are about. */
public final class LogScope {
    private LogScope() {}

    @SuppressWarnings("try") // The marks last until they are closed.
    public static void within(long runId, @Nullable String table, Runnable work) {
        try (MDC.MDCCloseable run = MDC.putCloseable("run", String.valueOf(runId));
                MDC.MDCCloseable step = table == null ? null : MDC.putCloseable("table", table)) {
            work.run();
        }
    }
}
