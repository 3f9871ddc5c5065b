package io.smelter.control.queue;

import java.util.List;

/**
 * A worker's right to some steps of a run.
 *
 * @param loadId the id that its rows are stamped with. It rises with each claim, and so identifies the attempt
 */
public record Claim(long runId, List<Integer> steps, List<String> tables, long loadId) {}
