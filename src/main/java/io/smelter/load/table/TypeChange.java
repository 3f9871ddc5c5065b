package io.smelter.load.table;

import io.smelter.error.Failure;
import io.smelter.warehouse.Column;

/** A stored column, and the column of another type that it is to become. */
public record TypeChange(Column from, Column to) {

    /** The error for a column whose stored values cannot follow it to its new type. */
    public static Failure refusal(Column old, Column now, String reason) {
        return new Failure(
                "The column '%s' is stored as %s and now comes as %s%s. Declare it as %2$s, or rebuild the table."
                        .formatted(old.name(), old.type(), now.type(), reason));
    }
}
