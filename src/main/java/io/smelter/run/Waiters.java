package io.smelter.run;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Those who wait in this process for a run to end. */
final class Waiters {
    private final Map<Long, CompletableFuture<Void>> byRun = new ConcurrentHashMap<>();

    /** Cancelling it affects no other waiter. */
    CompletableFuture<Void> add(long runId) {
        return byRun.computeIfAbsent(runId, id -> new CompletableFuture<>()).copy();
    }

    Set<Long> runs() {
        return Set.copyOf(byRun.keySet());
    }

    void release(long runId) {
        Optional.ofNullable(byRun.remove(runId)).ifPresent(waiter -> waiter.complete(null));
    }
}
