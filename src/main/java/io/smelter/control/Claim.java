package io.smelter.control;

import java.util.List;

/**
 * A worker's right to load one unit.
 *
 * @param loadId what its rows are stamped with. Each claim has its own, so it also tells this attempt from any other
 */
public record Claim(long runId, List<Integer> steps, List<String> tables, long loadId) {}
