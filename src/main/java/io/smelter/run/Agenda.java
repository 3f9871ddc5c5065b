package io.smelter.run;

import io.smelter.control.Board;
import io.smelter.control.Heartbeats;
import io.smelter.control.RunQueue;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.Unit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is to be done about the unfinished runs as they stand. A pure function of them and of who is alive. */
final class Agenda {
    /** A unit whose worker has died this often is more likely the cause than the victim. */
    private static final int MAX_ATTEMPTS = 10;

    record Open(Board.OpenRun run, RunQueue.Order order, Attendance.Takers takers) {}

    record Move(
            Open open,
            Unit unit,
            Status from,
            Status to,
            @Nullable String error) {}

    /** What a worker is to do with its claim. */
    enum Purpose {
        LOAD,
        /** End the steps that are unchanged, and give up the rest. */
        SIFT
    }

    record Ready(Open open, Unit unit, Purpose purpose) {}

    record Finished(Open open, Status status) {}

    /** Locks: exclusive on what is written, shared on what is read. */
    private record Locks(Set<String> writes, Set<String> reads) {
        Locks() {
            this(new HashSet<>(), new HashSet<>());
        }

        void add(Unit unit) {
            writes.addAll(unit.writes());
            reads.addAll(unit.reads());
        }

        boolean allow(Unit unit) {
            return Collections.disjoint(writes, unit.writes())
                    && Collections.disjoint(writes, unit.reads())
                    && Collections.disjoint(reads, unit.writes());
        }
    }

    private final List<Move> moves = new ArrayList<>();
    private final List<Ready> ready = new ArrayList<>();
    private final List<Finished> finished = new ArrayList<>();
    private final Heartbeats.Worker me;
    private final Set<String> alive;
    private final Locks taken = new Locks();
    private final Map<String, Integer> readersOfConnection = new HashMap<>();

    /** The runs are listed oldest first. */
    Agenda(List<Open> runs, Heartbeats.Worker me, List<Heartbeats.Worker> living) {
        this.me = me;
        this.alive = living.stream().map(Heartbeats.Worker::id).collect(Collectors.toSet());
        runs.forEach(this::reclaim);
        if (!moves.isEmpty()) {
            // A worker taken for dead may have committed since: nothing is decided until the board is read again.
            return;
        }
        Set<String> routinesInUse = new HashSet<>();
        for (Open open : runs) {
            if (isAttended(open)) {
                routinesInUse.add(open.order().routinesHash());
            }
            advance(open, routinesInUse.size() == 1);
        }
    }

    /** A run that no live process may work on holds up no other. */
    private static boolean isAttended(Open open) {
        return open.takers() instanceof Attendance.Me || open.takers() instanceof Attendance.Others;
    }

    private void reclaim(Open open) {
        for (Unit unit : open.order().units()) {
            String owner = open.order().owner(unit);
            boolean abandoned = owner != null && !alive.contains(owner);
            Board.OpenStep step = open.run().steps().get(unit.steps().get(0));
            boolean orphaned = step.status() == Status.RUNNING && !alive.contains(step.worker());
            if (orphaned && !unit.repeatable()) {
                move(
                        open,
                        unit,
                        step,
                        Status.FAILED,
                        "The script was interrupted, and may have done part of its work. Look before you retry it.");
            } else if (open.run().cancellation() != null && (orphaned || step.status() == Status.QUEUED)) {
                move(open, unit, step, Status.CANCELLED, open.run().cancellation());
            } else if (abandoned && !step.status().isFinished()) {
                move(
                        open,
                        unit,
                        step,
                        Status.CANCELLED,
                        open.order().delivery() == null
                                ? "The command that started the run was stopped."
                                : "The service that held the pushed rows stopped before it had loaded them. Push them again.");
            } else if (open.takers() instanceof Attendance.GivenUp givenUp && step.status() == Status.QUEUED) {
                move(open, unit, step, Status.FAILED, givenUp.error());
            } else if (orphaned && step.attempt() >= MAX_ATTEMPTS) {
                move(
                        open,
                        unit,
                        step,
                        Status.FAILED,
                        "Smelter stopped " + step.attempt()
                                + " times while it loaded this table. Check its memory limit.");
            } else if (orphaned) {
                move(open, unit, step, Status.QUEUED, null);
            } else if (step.status() == Status.RUNNING) {
                take(unit);
            }
        }
    }

    private void take(Unit unit) {
        taken.add(unit);
        unit.connections().keySet().forEach(name -> readersOfConnection.merge(name, 1, Integer::sum));
    }

    private void move(Open open, Unit unit, Board.OpenStep step, Status to, @Nullable String error) {
        moves.add(new Move(open, unit, step.status(), to, error));
    }

    private void advance(Open open, boolean routinesAgree) {
        List<Board.OpenStep> steps = open.run().steps();
        Status[] status = steps.stream().map(Board.OpenStep::status).toArray(Status[]::new);

        List<Unit> waiting = new ArrayList<>();
        if (routinesAgree) {
            toSift(open)
                    .filter(all -> isMine(open, all) && taken.allow(all))
                    .ifPresent(all -> offer(open, all, Purpose.SIFT));
        }
        for (Unit unit : open.order().units()) {
            if (status[unit.steps().get(0)] != Status.QUEUED) {
                continue;
            }
            Optional<Integer> lost = unit.after().stream()
                    .filter(step -> status[step].isFinished() && !status[step].isSuccess())
                    .findFirst();
            if (lost.isPresent()) {
                String error = "It needs " + steps.get(lost.get()).table() + ", which "
                        + (status[lost.get()] == Status.FAILED ? "failed." : "did not load.");
                moves.add(new Move(open, unit, Status.QUEUED, Status.SKIPPED, error));
                unit.steps().forEach(step -> status[step] = Status.SKIPPED);
                continue;
            }
            waiting.add(unit);
            if (isMine(open, unit)
                    && routinesAgree
                    && unit.after().stream().allMatch(step -> status[step].isSuccess())
                    && taken.allow(unit)
                    && hasConnections(unit)) {
                offer(open, unit, Purpose.LOAD);
            }
        }
        // Later runs queue behind these, table by table.
        if (isAttended(open)) {
            waiting.forEach(taken::add);
        }
        List<Status> all = List.of(status);
        if (all.stream().allMatch(Status::isFinished) && !isEndedElsewhere(open)) {
            boolean success = !open.order().isRefused() && all.stream().allMatch(Status::isSuccess);
            finished.add(new Finished(
                    open,
                    success ? Status.SUCCEEDED : all.contains(Status.CANCELLED) ? Status.CANCELLED : Status.FAILED));
        }
    }

    /** A service ends its own runs, so that they count in its metrics. */
    private static boolean isEndedElsewhere(Open open) {
        return open.takers() instanceof Attendance.Others
                && open.order().commandWorker() == null
                && open.run().cancellation() == null;
    }

    /** Before anything else of the run. Scripts stay out: they always run, and a crash would report them as interrupted. */
    private static Optional<Unit> toSift(Open open) {
        RunRequest request = open.order().request();
        if (!request.onlyChanged()
                || !request.rebuild().isEmpty()
                || open.run().startedAt() != null
                || open.run().steps().stream().anyMatch(step -> step.status() != Status.QUEUED)) {
            return Optional.empty();
        }
        List<Unit> units =
                open.order().units().stream().filter(Unit::repeatable).toList();
        return units.size() > 1 ? Optional.of(Unit.around(units)) : Optional.empty();
    }

    private boolean isMine(Open open, Unit unit) {
        String owner = open.order().owner(unit);
        return open.takers() instanceof Attendance.Me && (owner == null || owner.equals(me.id()));
    }

    private void offer(Open open, Unit unit, Purpose purpose) {
        ready.add(new Ready(open, unit, purpose));
        take(unit);
    }

    private boolean hasConnections(Unit unit) {
        return unit.connections().entrySet().stream()
                .allMatch(limit -> readersOfConnection.getOrDefault(limit.getKey(), 0) < limit.getValue());
    }

    List<Move> moves() {
        return moves;
    }

    /** Any or all of these may be claimed. */
    List<Ready> ready() {
        return ready;
    }

    List<Finished> finished() {
        return finished;
    }
}
