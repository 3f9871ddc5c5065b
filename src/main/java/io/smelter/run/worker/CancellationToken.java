package io.smelter.run.worker;

import io.smelter.control.Status;
import io.smelter.error.CodedMessage;
import io.smelter.warehouse.Session;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Lets other threads stop a unit's load. A halted load ends with a status, and an abandoned one is left to be requeued. */
final class CancellationToken {
    /** Why the unit was halted, and the status that it then gets. */
    record Halt(Status status, CodedMessage error) {}

    private final AtomicReference<@Nullable Halt> halt = new AtomicReference<>();
    private volatile boolean abandoned;
    private volatile @Nullable Session working;

    /** Notes the session that the load now works in, so that its statements can be cancelled. */
    void attach(Session session) {
        working = session;
        cancelStatement();
    }

    /** Asks the load to end with this status, from the next {@link #cancelStatement} on. Only the first reason is kept. */
    void halt(Status status, CodedMessage error) {
        halt.compareAndSet(null, new Halt(status, error));
    }

    void abandon() {
        abandoned = true;
        cancelStatement();
    }

    /** Cancels the running statement of a stopped load. It is called repeatedly, because a cancel between two statements is lost. */
    void cancelStatement() {
        if (isStopped()) {
            Optional.ofNullable(working).ifPresent(Session::cancel);
        }
    }

    Optional<Halt> halted() {
        return Optional.ofNullable(halt.get());
    }

    boolean isAbandoned() {
        return abandoned;
    }

    /** Says whether the load has been halted or abandoned. */
    boolean isStopped() {
        return abandoned || halt.get() != null;
    }
}
