package io.smelter.source.convert;

import io.smelter.source.Workspace;
import io.smelter.warehouse.Failure;

/** Times that lose digits of a second on their way into the warehouse. */
final class CutDigits {
    private CutDigits() {}

    /** Fails for a key. Any other column is noted, since the cut may yet make two rows tie. */
    static void note(Wanted column, Workspace workspace) {
        if (column.need() == Wanted.Need.KEY) {
            throw new Failure("A key would lose digits of a second, so distinct rows could merge. Give the column '"
                    + column.to().name() + "' type: text; from a database, cast it to text in a query.");
        }
        workspace.observations().noteCut(column.to().name());
    }
}
