package io.smelter.run.worker;

import io.smelter.source.spool.Spool;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The settings of this process's {@code Runner}.
 *
 * @param isService a service works on the runs of every service that reads the same inputs; a command only on its own
 * @param deadAfter how long another process may be silent before its work is taken over
 * @param drain how long the loads under way may go on once the process is told to stop
 * @param longestQueue how many runs may be unfinished before a request for another is refused
 * @param outageWait how long a load waits for a warehouse that does not answer
 */
public record RunnerOptions(
        boolean isService,
        int workers,
        Path dataFolder,
        Spool spool,
        Duration deadAfter,
        Duration drain,
        int longestQueue,
        boolean firesSchedules,
        Duration outageWait) {}
