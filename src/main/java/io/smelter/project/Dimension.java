package io.smelter.project;

import org.jspecify.annotations.Nullable;

/**
 * The settings of a dimension. Any other table has an empty one.
 *
 * @param changedAt the column that says when a change happened; without one, it happened when it was loaded
 * @param skipsLateChanges whether a change that comes too late for the stored versions is left out, or stops the load
 */
public record Dimension(
        @Nullable String surrogateKey,
        Scd defaultScd,
        @Nullable String changedAt,
        boolean skipsLateChanges,
        Compare compare,
        ValidityColumns validity,
        Members members) {

    public boolean isLoose() {
        return compare == Compare.LOOSE;
    }

    /**
     * How keys are compared: whether letter case and trailing spaces count. If it is unstated they do, but a key that
     * differs only in those fails the load, so that the user decides.
     */
    public enum Compare {
        UNSTATED,
        EXACT,
        LOOSE
    }
}
