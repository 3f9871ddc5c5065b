package io.smelter.project;

import org.jspecify.annotations.Nullable;

/**
 * What makes a table a dimension. Any other table has one of these with nothing in it.
 *
 * @param changedAt the column that says when a change happened; without one, it happened when it was loaded
 */
public record Dimension(
        @Nullable String surrogateKey,
        Scd defaultScd,
        @Nullable String changedAt,
        Compare compare) {

    /** Whether letter case and trailing spaces tell keys apart. Unstated, they do, and a near miss stops the load to ask. */
    public enum Compare {
        UNSTATED,
        EXACT,
        LOOSE
    }
}
