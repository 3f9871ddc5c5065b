package io.smelter.run;

import io.smelter.control.Status;
import io.smelter.warehouse.Session;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** How other threads stop a unit's load: to end it with a status, or to leave it to be reclaimed. */
final class Brake {
    /** Why the unit was told to give up, and the status that it then gets. */
    record Halt(Status status, String sentence) {}

    private final AtomicReference<@Nullable Halt> halt = new AtomicReference<>();
    private volatile boolean abandoned;
    private volatile @Nullable Session working;

    /** The session that the load now works in. */
    void attach(Session session) {
        working = session;
        repeat();
    }

    /** The first reason stands. It takes effect at the next {@link #repeat}. */
    void halt(Status status, String sentence) {
        halt.compareAndSet(null, new Halt(status, sentence));
    }

    void abandon() {
        abandoned = true;
        repeat();
    }

    /** A cancel that arrives between two statements is lost, so it is sent for as long as the work goes on. */
    void repeat() {
        if (abandoned || halt.get() != null) {
            Optional.ofNullable(working).ifPresent(Session::cancel);
        }
    }

    Optional<Halt> halted() {
        return Optional.ofNullable(halt.get());
    }

    boolean isAbandoned() {
        return abandoned;
    }
}
