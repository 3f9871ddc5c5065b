package io.smelter.run;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.Status;
import io.smelter.warehouse.Session;
import java.time.Clock;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The claims that this process stands by. Any other of its own would stay running for ever, under a live process in which
 * nobody works on it, so it is put back into the queue: one that was given up, or whose commit went through unanswered.
 */
final class Claims {
    private final Dispatcher dispatcher;
    private final String me;
    private final Clock clock;
    private final Set<Claim> known = new HashSet<>();
    private boolean inDoubt;

    Claims(Dispatcher dispatcher, String me, Clock clock) {
        this.dispatcher = dispatcher;
        this.me = me;
        this.clock = clock;
    }

    synchronized Dispatcher.Turn turn(Dispatcher.Demand demand) {
        if (inDoubt) {
            // A lost transaction has the lock until it has ended, one way or the other.
            dispatcher.exclusively(this::requeueUnknown);
        }
        inDoubt = demand.now() > 0;
        Dispatcher.Turn turn = dispatcher.turn(demand);
        inDoubt = false;
        Set<Long> open = turn.openIds();
        known.removeIf(claim -> !open.contains(claim.runId()));
        turn.assignments().forEach(assignment -> known.add(assignment.claim()));
        return turn;
    }

    /** The next turn puts its unfinished steps back, as if they had never been tried. */
    synchronized void giveUp(Claim claim) {
        known.remove(claim);
        inDoubt = true;
    }

    private boolean requeueUnknown(Session session) {
        Board board = new Board(session, clock.instant());
        for (Board.OpenRun run : board.openRuns()) {
            board.unclaim(
                    run.id(),
                    IntStream.range(0, run.steps().size())
                            .filter(step -> isUnknown(run, step))
                            .boxed()
                            .toList());
        }
        return true;
    }

    private boolean isUnknown(Board.OpenRun run, int number) {
        Board.OpenStep step = run.steps().get(number);
        return step.status() == Status.RUNNING
                && me.equals(step.worker())
                && known.stream()
                        .noneMatch(claim -> claim.runId() == run.id()
                                && claim.loadId() == step.loadId()
                                && claim.steps().contains(number));
    }
}
