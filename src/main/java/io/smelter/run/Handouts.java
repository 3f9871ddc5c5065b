package io.smelter.run;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;

/**
 * Lets one turn, and so one commit, claim for all the workers that are asking. Nothing is claimed ahead: each spare unit
 * has a worker that is already waiting to come in.
 */
final class Handouts {
    /** @param turn absent if another worker's turn made the claim */
    record Handout(Optional<Dispatcher.Assignment> assignment, Optional<Dispatcher.Turn> turn) {}

    private final IntFunction<Dispatcher.Turn> claimAtMost;
    private final AtomicInteger asking = new AtomicInteger();
    private final Deque<Dispatcher.Assignment> spare = new ArrayDeque<>();

    Handouts(IntFunction<Dispatcher.Turn> claimAtMost) {
        this.claimAtMost = claimAtMost;
    }

    Handout next() {
        asking.incrementAndGet();
        synchronized (this) {
            try {
                Optional<Dispatcher.Turn> turn =
                        spare.isEmpty() ? Optional.of(claimAtMost.apply(asking.get())) : Optional.empty();
                turn.ifPresent(taken -> spare.addAll(taken.assignments()));
                return new Handout(Optional.ofNullable(spare.poll()), turn);
            } finally {
                asking.decrementAndGet();
            }
        }
    }

    int asking() {
        return asking.get();
    }
}
