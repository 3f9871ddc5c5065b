package io.smelter.run;

import io.smelter.control.Claim;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Lets one turn, and so one commit, claim for all the workers that are asking. While units end in quick succession it
 * also claims ahead, as many as were just handed out, since a turn costs as much as a small table's load.
 */
final class Handouts {
    /** @param moreReady whether another worker would get a unit too */
    record Handout(Optional<Dispatcher.Assignment> assignment, boolean moreReady, boolean endedRun) {}

    private static final Duration LATELY = Duration.ofMillis(100);

    private final Function<Dispatcher.Demand, Dispatcher.Turn> claim;
    private final Consumer<Claim> giveUp;
    private final InstantSource clock;
    private final AtomicInteger asking = new AtomicInteger();
    private final Deque<Dispatcher.Assignment> spare = new ArrayDeque<>();
    private final Deque<Instant> handedOutAt = new ArrayDeque<>();

    Handouts(Function<Dispatcher.Demand, Dispatcher.Turn> claim, Consumer<Claim> giveUp, InstantSource clock) {
        this.clock = clock;
        this.claim = claim;
        this.giveUp = giveUp;
    }

    Handout next() {
        asking.incrementAndGet();
        synchronized (this) {
            try {
                Optional<Dispatcher.Turn> turn = spare.isEmpty()
                        ? Optional.of(claim.apply(new Dispatcher.Demand(asking.get(), handedOutLately())))
                        : Optional.empty();
                turn.ifPresent(taken -> spare.addAll(taken.assignments()));
                Optional<Dispatcher.Assignment> assignment = Optional.ofNullable(spare.poll());
                assignment.ifPresent(taken -> handedOutAt.add(clock.instant()));
                return new Handout(
                        assignment,
                        spare.size() >= asking.get()
                                || turn.filter(Dispatcher.Turn::moreReady).isPresent(),
                        turn.filter(Dispatcher.Turn::endedRun).isPresent());
            } finally {
                asking.decrementAndGet();
            }
        }
    }

    /** The steps that a sift has not ended are claimed again, unit by unit. */
    void done(Dispatcher.Assignment assignment) {
        if (assignment.purpose() == Agenda.Purpose.SIFT) {
            giveUp.accept(assignment.claim());
        }
    }

    private int handedOutLately() {
        handedOutAt.removeIf(clock.instant().minus(LATELY)::isAfter);
        return handedOutAt.size();
    }

    /** Behind slow loads they would show as running, and be kept from other replicas. */
    synchronized void giveUpSpareIfStalled() {
        if (handedOutLately() == 0) {
            giveUpSpare(any -> true);
        }
    }

    synchronized void giveUpSpare(Predicate<Claim> unwanted) {
        spare.stream().map(Dispatcher.Assignment::claim).filter(unwanted).forEach(giveUp);
        spare.removeIf(assignment -> unwanted.test(assignment.claim()));
    }

    int asking() {
        return asking.get();
    }
}
