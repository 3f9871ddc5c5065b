package io.smelter.load.writer;

import io.smelter.error.Message;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.mask.MaskedErrorScrubber;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.Target;
import io.smelter.project.Table;
import io.smelter.warehouse.Session;
import java.util.function.Consumer;

/**
 * One table inside a transaction, as a load and {@code check} both see it.
 *
 * @param previousLoad what is on record of the rows that are still there
 * @param warnings receives what is worth knowing and stops nothing
 */
public record TableContext(
        LoadContext run,
        Session session,
        Target target,
        PreviousLoad previousLoad,
        Stamp stamp,
        Consumer<Message> warnings) {
    Table table() {
        return target.table();
    }

    /** Passes on a warning, without its data if the table has a mask. */
    void warn(Message warning) {
        warnings.accept(new MaskedErrorScrubber(table()).scrubbed(warning));
    }
}
