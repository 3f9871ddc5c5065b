package io.smelter.cli;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Tells a command of Ctrl-C or SIGTERM, and keeps the JVM alive until the command has cleaned up and closed this. */
final class StopSignal implements AutoCloseable {
    /** Limits the clean-up, since a database may hang. The manual promises 15 seconds, and halting takes one. */
    private static final int SECONDS_TO_CLEAN_UP = 13;

    private final CompletableFuture<Void> received = new CompletableFuture<>();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    /** Installs the shutdown hook. The command may go on working for {@code drain} before it cleans up. */
    StopSignal(Duration drain) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            received.complete(null);
            if (!closed.completeOnTimeout(false, drain.toSeconds() + SECONDS_TO_CLEAN_UP, TimeUnit.SECONDS)
                    .join()) {
                // Quarkus's own hook would wait forever. The database rolls back when the connections close.
                Terminal.printError("The warehouse did not answer in time, so Smelter stops without it.");
                Runtime.getRuntime().halt(Exit.FAILED);
            }
        }));
    }

    CompletableFuture<Void> received() {
        return received;
    }

    @Override
    public void close() {
        closed.complete(true);
    }
}
