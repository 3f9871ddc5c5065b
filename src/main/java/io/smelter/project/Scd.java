package io.smelter.project;

import java.util.Optional;

/** What a merge does when a column's value changes: the slowly-changing-dimension types 0 to 3, in order. */
public enum Scd {
    FIXED,
    OVERWRITTEN,
    VERSIONED,
    WITH_PREVIOUS;

    static Optional<Scd> read(Setting setting) {
        return setting.oneOf("0", "1", "2", "3").map(type -> values()[Integer.parseInt(type)]);
    }
}
