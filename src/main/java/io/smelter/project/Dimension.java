package io.smelter.project;

import org.jspecify.annotations.Nullable;

/**
 * What makes a table a dimension. Any other table has one of these with nothing in it.
 *
 * @param changedAt the column that says when a change happened; without one, it happened when it was loaded
 * @param skipsLateChanges whether a change that comes too late for the stored versions is left out, or stops the load
 */
public record Dimension(
        @Nullable String surrogateKey,
        Scd defaultScd,
        @Nullable String changedAt,
        boolean skipsLateChanges,
        Compare compare) {

    public boolean isLoose() {
        return compare == Compare.LOOSE;
    }

    /** Whether letter case and trailing spaces tell keys apart. Unstated, they do, and a near miss stops the load to ask. */
    public enum Compare {
        UNSTATED,
        EXACT,
        LOOSE
    }
}
