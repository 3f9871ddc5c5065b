package io.smelter.run.report;

import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import java.time.Duration;
import java.util.Optional;

/** Hears of what this process has recorded, after the commit. Each end is told in one replica only. */
public interface RunListener {
    RunListener NOBODY = new RunListener() {};

    /** A step that was never started has no duration. */
    default void stepEnded(String table, Status status, Optional<Duration> duration, RowCounts rows, boolean dryRun) {}

    default void runEnded(String trigger, Status status, Duration duration) {}
}
