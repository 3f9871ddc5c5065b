package io.smelter.cli;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Tells a command of Ctrl-C or SIGTERM, and keeps the JVM alive until the command has tidied up and closed this. */
final class StopSignal implements AutoCloseable {
    /** A database that hangs must not make the process unstoppable. The manual promises 15, and halting takes one. */
    private static final int SECONDS_TO_TIDY_UP = 13;

    private final CompletableFuture<Void> received = new CompletableFuture<>();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    /** {@code drain} is how long the command may go on working before it tidies up. */
    StopSignal(Duration drain) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            received.complete(null);
            if (!closed.completeOnTimeout(false, drain.toSeconds() + SECONDS_TO_TIDY_UP, TimeUnit.SECONDS)
                    .join()) {
                // Quarkus's own hook would wait for ever. What is uncommitted ends with the connections.
                Terminal.complain("The warehouse did not answer in time, so Smelter stops without it.");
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
