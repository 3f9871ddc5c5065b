package io.smelter.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Tells a command of Ctrl-C or SIGTERM, and keeps the JVM alive until the command has tidied up and closed this. */
final class StopSignal implements AutoCloseable {
    /** A database that hangs must not make the process unstoppable. */
    private static final int SECONDS_TO_TIDY_UP = 20;

    private final CompletableFuture<Void> received = new CompletableFuture<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    StopSignal() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            received.complete(null);
            closed.completeOnTimeout(null, SECONDS_TO_TIDY_UP, TimeUnit.SECONDS).join();
        }));
    }

    CompletableFuture<Void> received() {
        return received;
    }

    @Override
    public void close() {
        closed.complete(null);
    }
}
