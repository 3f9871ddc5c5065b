package io.smelter.project;

import java.util.List;

/**
 * What stops a load from committing.
 *
 * @param maxShrink how many of its rows a load from outside may take from the table
 * @param retries how often a transient fault is tried again
 */
public record Safeguards(Limit maxRejects, Limit maxShrink, List<Check> checks, int retries) {
    public static final int DEFAULT_RETRIES = 3;
}
