package io.smelter.run.dispatch;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Holds the futures of the callers in this process that wait for a run to end. */
public final class Waiters {
    private final Map<Long, CompletableFuture<Void>> byRun = new ConcurrentHashMap<>();

    /** Gives a future that completes when the run is released. Cancelling it affects no other waiter. */
    public CompletableFuture<Void> add(long runId) {
        return byRun.computeIfAbsent(runId, id -> new CompletableFuture<>()).copy();
    }

    public Set<Long> runs() {
        return Set.copyOf(byRun.keySet());
    }

    public void release(long runId) {
        Optional.ofNullable(byRun.remove(runId)).ifPresent(waiter -> waiter.complete(null));
    }
}
