package io.smelter.control.history;

/**
 * The results of one lookup in a step.
 *
 * @param unknown how many of the rows that the step wrote are at member -1
 * @param corrupt how many are at member -2
 * @param repaired how many stored rows got the key of a member that has arrived since
 */
public record LookupCounts(String column, long unknown, long corrupt, long repaired) {}
