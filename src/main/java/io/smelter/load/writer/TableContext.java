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
 * One table inside a transaction, as both a load and {@code check} see it.
 *
 * @param previousLoad the last load's state, cleared if the table's rows are gone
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
