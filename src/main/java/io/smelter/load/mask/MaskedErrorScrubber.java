package io.smelter.load.mask;

import static io.smelter.error.Message.safe;

import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Table;
import io.smelter.warehouse.SqlFailure;
import java.util.function.Supplier;

/**
 * Takes the values from the data out of every error and warning about a table that has a mask. They could be clear
 * values of the masked column, which not even the role {@code data} may see.
 */
public record MaskedErrorScrubber(Table table) {
    /** Runs work that handles the clear values, and scrubs its failure. */
    public <T> T run(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            throw scrubbed(e);
        }
    }

    public Failure scrubbed(Failure failure) {
        if (table.rules().masks().isEmpty()) {
            return failure;
        }
        PlacedFailure placed = PlacedFailure.at(table.place(), failure);
        // The cause is replaced, because the log prints causes with their messages.
        Failure cause = new SqlFailure("withheld", 0, failure.isTransient(), null);
        return new PlacedFailure(placed.place(), placed.reason().map(this::scrubbed), cause);
    }

    public Message scrubbed(Message message) {
        return table.rules().masks().isEmpty()
                ? message
                : safe(message.withoutData().replace(Message.WITHHELD, "(masked)"));
    }
}
