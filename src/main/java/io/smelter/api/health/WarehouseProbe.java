package io.smelter.api.health;

import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smelter.app.Smelter;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Finds out whether the warehouse answers, and does so quickly even when it hangs. */
@Singleton
public final class WarehouseProbe {
    private static final int SECONDS_TO_ANSWER = 2;

    private final Smelter smelter;
    private CompletableFuture<Optional<Message>> ping = CompletableFuture.completedFuture(Optional.empty());
    private volatile boolean wasDown;

    WarehouseProbe(Smelter smelter) {
        this.smelter = smelter;
    }

    /** Pings the warehouse, and gives the cause if it does not answer. */
    public Optional<Message> probe() {
        Optional<Message> cause = currentPing()
                .copy()
                .completeOnTimeout(
                        Optional.of(Message.of("It did not answer within {} seconds.", SECONDS_TO_ANSWER)),
                        SECONDS_TO_ANSWER,
                        TimeUnit.SECONDS)
                .join();
        wasDown = cause.isPresent();
        return cause;
    }

    public boolean wasDown() {
        return wasDown;
    }

    /**
     * Starts a ping unless one is under way, so that a database that hangs holds one thread and not one for each probe.
     */
    private synchronized CompletableFuture<Optional<Message>> currentPing() {
        if (ping.isDone()) {
            ping = CompletableFuture.supplyAsync(this::ask, Infrastructure.getDefaultWorkerPool());
        }
        return ping;
    }

    private Optional<Message> ask() {
        try {
            smelter.ping();
            return Optional.empty();
        } catch (Failure e) {
            return Optional.of(e.message());
        }
    }
}
