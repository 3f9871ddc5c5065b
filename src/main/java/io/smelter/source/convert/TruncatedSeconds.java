package io.smelter.source.convert;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Workspace;

/** Handles times whose fraction of a second has more digits than the warehouse keeps. */
final class TruncatedSeconds {
    private TruncatedSeconds() {}

    /** Fails for a key. Records any other column, since truncation may later make two rows tie. */
    static void note(ColumnConversion column, Workspace workspace) {
        if (column.need() == ColumnConversion.Need.KEY) {
            throw new Failure(
                    ErrorCode.PRECISION_LOSS,
                    "A key would lose digits of a second, so distinct rows could merge. Give the column '{}' type: text;"
                            + " from a database, cast it to text in a query.",
                    safe(column.to().name()));
        }
        workspace.observations().noteCut(column.to().name());
    }
}
