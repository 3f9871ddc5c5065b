package io.smelter.load.table;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.warehouse.Column;

/** A stored column, and the column of another type that it is to become. */
public record TypeChange(Column from, Column to) {

    /** Gives the error for a column whose stored values cannot be converted. The reason is a clause, or empty. */
    public static Failure refusal(Column old, Column now, Message reason) {
        return new Failure(
                ErrorCode.REBUILD_NEEDED,
                "The column '{}' is stored as {} and now comes as {}{}. Declare it as {}, or rebuild the table.",
                safe(old.name()),
                old.type(),
                now.type(),
                reason,
                old.type());
    }
}
