package io.smelter.project;

/** What a merge does when a column's value changes: the slowly-changing-dimension types 0 to 3, in order. */
public enum Scd {
    FIXED,
    OVERWRITTEN,
    VERSIONED,
    WITH_PREVIOUS
}
