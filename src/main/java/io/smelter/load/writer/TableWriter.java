package io.smelter.load.writer;

import io.smelter.control.queue.Claim;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.warehouse.Session;
import java.util.Optional;
import java.util.function.Consumer;

/** One mechanism by which a table is written. {@link TableWriters} picks it, and the load around it is the same for all. */
public interface TableWriter {
    /**
     * Does what cannot be part of the unit's transaction, before that starts. A dry run leaves it out.
     *
     * @param onSession is told of a session that does the work, so that another thread can cancel it
     */
    default void beforeTransaction(LoadContext context, Claim claim, StepReport report, Consumer<Session> onSession) {}

    /** Writes inside the unit's transaction. It gives nothing if it wrote nothing that is to be checked or recorded. */
    Optional<LoadResult> write(TableContext table, WriteRequest request);

    /**
     * Tries the definition for {@code check}, without loading a row, in a transaction that is never committed. It leaves a
     * table that models downstream can be compiled against.
     *
     * @throws Untried if it cannot
     */
    void compile(TableContext table);
}
