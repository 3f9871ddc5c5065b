package io.smelter.source.convert;

import io.smelter.error.Failure;
import io.smelter.source.Workspace;

/** Times that lose digits of a second on their way into the warehouse. */
final class CutDigits {
    private CutDigits() {}

    /** Fails for a key. Any other column is noted, since the cut may yet make two rows tie. */
    static void note(ColumnConversion column, Workspace workspace) {
        if (column.need() == ColumnConversion.Need.KEY) {
            throw new Failure("A key would lose digits of a second, so distinct rows could merge. Give the column '"
                    + column.to().name() + "' type: text; from a database, cast it to text in a query.");
        }
        workspace.observations().noteCut(column.to().name());
    }
}
