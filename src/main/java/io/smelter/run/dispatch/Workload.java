package io.smelter.run.dispatch;

/**
 * How much there is to do, as last seen.
 *
 * @param queuedRuns in the whole warehouse, as are the running ones
 * @param busyWorkers in this process
 */
public record Workload(int queuedRuns, int runningRuns, int busyWorkers, int workers) {}
