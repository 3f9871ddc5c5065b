package io.smelter.run;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.RunQueue;
import io.smelter.control.Status;
import io.smelter.control.Unit;
import io.smelter.warehouse.Session;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The claims that this process knows it made. One whose commit went through unanswered would stay running for ever, under
 * a live process in which nobody works on it, so it is put back into the queue.
 */
final class Claims {

    private final Dispatcher dispatcher;
    private final String me;
    private final Clock clock;
    private final List<Claim> known = new ArrayList<>();
    private boolean inDoubt;

    Claims(Dispatcher dispatcher, String me, Clock clock) {

        this.dispatcher = dispatcher;
        this.me = me;
        this.clock = clock;
    }

    synchronized Dispatcher.Turn turn(int wanted) {
        if (inDoubt) {
            // The lost transaction has the lock until it has ended, one way or the other.
            dispatcher.exclusively(this::requeueUnknown);
        }
        inDoubt = wanted > 0;
        Dispatcher.Turn turn = dispatcher.turn(wanted);
        inDoubt = false;
        Set<Long> open = turn.openIds();
        known.removeIf(claim -> !open.contains(claim.runId()));
        turn.assignments().forEach(assignment -> known.add(assignment.claim()));
        return turn;
    }

    private boolean requeueUnknown(Session session) {

        Board board = new Board(session, clock.instant());
        boolean requeued = false;
        for (Board.OpenRun run : board.openRuns()) {
            for (Unit unit : new RunQueue(session).order(run.id()).units()) {
                Board.OpenStep step = run.steps().get(unit.steps().get(0));
                if (step.status() == Status.RUNNING && me.equals(step.worker()) && !isKnown(run, unit, board)) {
                    requeued |= board.move(run.id(), unit, Status.RUNNING, Status.QUEUED, null);
                }
            }
        }
        return requeued;
    }

    private boolean isKnown(Board.OpenRun run, Unit unit, Board board) {
        return known.stream()
                .anyMatch(claim ->
                        claim.runId() == run.id() && claim.steps().equals(unit.steps()) && board.isHeld(claim));
    }
}
