package io.smelter.load.mask;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Table;
import io.smelter.warehouse.SqlFailure;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Takes the values from the data out of every error and warning about a table that has a mask. They could be clear
 * values of the masked column, which not even the role {@code data} may see.
 */
public record MaskedErrorScrubber(Table table) {
    private static final Set<ErrorCode> OF_SET_UP = EnumSet.of(
            ErrorCode.SQL_SYNTAX,
            ErrorCode.UNKNOWN_OBJECT,
            ErrorCode.CONNECTION_FAILED,
            ErrorCode.LOGIN_FAILED,
            ErrorCode.CERTIFICATE_UNTRUSTED,
            ErrorCode.PERMISSION_DENIED);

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
        Failure cause = new SqlFailure(failure.code().with(Message.WITHHELD), 0, failure.isTransient(), null);
        Message hint = isOfSetUp(failure) ? Message.of(" 'smelter check' shows the whole message.") : Message.EMPTY;
        return new PlacedFailure(
                placed.place(), placed.reason().map(message -> scrubbed(message).plus(hint)), cause);
    }

    /** Scrubs a failure of {@code check}. That reads no rows, so what a database says of SQL or a login can be shown. */
    public Failure scrubbedForCheck(Failure failure) {
        return isOfSetUp(failure) ? failure : scrubbed(failure);
    }

    private static boolean isOfSetUp(Failure failure) {
        return OF_SET_UP.contains(failure.code())
                && !failure.message().text().equals(failure.message().withoutData());
    }

    public Message scrubbed(Message message) {
        return table.rules().masks().isEmpty()
                ? message
                : safe(message.withoutData().replace(Message.WITHHELD, "(masked)"));
    }
}
