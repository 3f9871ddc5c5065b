package io.smelter.run.report;

import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import java.time.Duration;
import java.util.Optional;

/** Receives the ends of steps and runs that this process has committed. Each end is reported in one replica only. */
public interface RunListener {
    RunListener NOBODY = new RunListener() {};

    /** Reports a step's end. A step that was never started has no duration. */
    default void stepEnded(String table, Status status, Optional<Duration> duration, RowCounts rows, boolean dryRun) {}

    default void runEnded(String trigger, Status status, Duration duration) {}
}
