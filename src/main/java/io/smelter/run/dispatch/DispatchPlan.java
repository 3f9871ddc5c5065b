package io.smelter.run.dispatch;

import static io.smelter.error.Message.safe;

import io.smelter.control.Status;
import io.smelter.control.Unit;
import io.smelter.control.queue.Heartbeats;
import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides what to do about the unfinished runs. It is a pure function of those runs and of the live processes.
 *
 * <p>The first pass recovers. It requeues or fails the units whose process has died, and ends the queued units of runs
 * that were cancelled or that no process can work on. Every other running unit locks its tables and counts against its
 * connections' limits. If this pass changes any status, nothing more is decided.
 *
 * <p>The second pass goes through the runs, oldest first, and through each run's queued units in order:
 *
 * <ol>
 *   <li>A unit is skipped if a step that it needs has ended without success.
 *   <li>A unit is ready if this process may work on it, the steps that it needs have succeeded, its tables are not
 *       locked, its connections are below their limits, and no older run has other routines. It then locks its tables.
 *   <li>The run's waiting units lock their tables against later runs, so that each table is loaded in the order of the runs.
 *   <li>The run is finished if all its steps have ended.
 * </ol>
 */
final class DispatchPlan {
    /** A unit fails once its process has died this often, because the unit is then the likely cause. */
    private static final int MAX_ATTEMPTS = 10;

    /** An unfinished run, with what it was queued with and who may work on it. */
    record Open(StepRepository.OpenRun run, QueuedRun queued, RunEligibility.Eligible eligible) {}

    /** A change of status for all the steps of a unit. */
    record Move(
            Open open,
            Unit unit,
            Status from,
            Status to,
            @Nullable CodedMessage error) {}

    record Ready(Open open, Unit unit) {}

    record Finished(Open open, Status status) {}

    /** Table locks, which are exclusive for a table that is written and shared for one that is read. */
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
    private final Locks locks = new Locks();
    private final Map<String, Integer> readersOfConnection = new HashMap<>();

    /** The runs are listed oldest first. */
    DispatchPlan(List<Open> runs, Heartbeats.Worker me, List<Heartbeats.Worker> liveWorkers) {
        this.me = me;
        this.alive = liveWorkers.stream().map(Heartbeats.Worker::id).collect(Collectors.toSet());
        runs.forEach(this::reclaim);
        if (!moves.isEmpty()) {
            // A worker that counted as dead may have committed since, so the steps must be read again first.
            return;
        }
        Set<String> routinesInUse = new HashSet<>();
        for (Open open : runs) {
            if (hasLiveProcess(open)) {
                routinesInUse.add(open.queued().routinesHash());
            }
            advance(open, routinesInUse.size() == 1);
        }
    }

    /** Says whether a live process may work on the run. Only such a run makes later runs wait. */
    private static boolean hasLiveProcess(Open open) {
        return open.eligible() instanceof RunEligibility.ThisProcess
                || open.eligible() instanceof RunEligibility.OtherProcess;
    }

    private void reclaim(Open open) {
        for (Unit unit : open.queued().units()) {
            String owner = open.queued().owner(unit);
            boolean abandoned = owner != null && !alive.contains(owner);
            StepRepository.OpenStep step = open.run().steps().get(unit.steps().get(0));
            boolean orphaned = step.status() == Status.RUNNING && !alive.contains(step.worker());
            BiConsumer<Status, @Nullable CodedMessage> move =
                    (to, error) -> moves.add(new Move(open, unit, step.status(), to, error));
            if (orphaned && !unit.repeatable()) {
                move.accept(
                        Status.FAILED,
                        ErrorCode.INTERRUPTED.with(
                                "The script was interrupted, and may have done part of its work. Check that before you retry it."));
            } else if (open.run().cancellation() != null && (orphaned || step.status() == Status.QUEUED)) {
                move.accept(
                        Status.CANCELLED,
                        ErrorCode.CANCELLED.with("{}", safe(open.run().cancellation())));
            } else if (abandoned && !step.status().isFinished()) {
                move.accept(
                        Status.CANCELLED,
                        ErrorCode.INTERRUPTED.with(
                                open.queued().delivery() == null
                                        ? "The command that started the run was stopped."
                                        : "The service that held the pushed rows stopped before it had loaded them. Push them again."));
            } else if (open.eligible() instanceof RunEligibility.TimedOut timedOut && step.status() == Status.QUEUED) {
                move.accept(Status.FAILED, timedOut.error());
            } else if (orphaned && step.attempt() >= MAX_ATTEMPTS) {
                move.accept(
                        Status.FAILED,
                        ErrorCode.INTERRUPTED.with(
                                "Smelter stopped {} times while it loaded this table. Check its memory limit.",
                                step.attempt()));
            } else if (orphaned) {
                move.accept(Status.QUEUED, null);
            } else if (step.status() == Status.RUNNING) {
                lock(unit);
            }
        }
    }

    private void lock(Unit unit) {
        locks.add(unit);
        unit.connections().keySet().forEach(name -> readersOfConnection.merge(name, 1, Integer::sum));
    }

    private void advance(Open open, boolean routinesAgree) {
        List<StepRepository.OpenStep> steps = open.run().steps();
        Status[] status = steps.stream().map(StepRepository.OpenStep::status).toArray(Status[]::new);

        List<Unit> waiting = new ArrayList<>();
        for (Unit unit : open.queued().units()) {
            if (status[unit.steps().get(0)] != Status.QUEUED) {
                continue;
            }
            Optional<Integer> unsuccessful = unit.after().stream()
                    .filter(step -> status[step].isFinished() && !status[step].isSuccess())
                    .findFirst();
            if (unsuccessful.isPresent()) {
                CodedMessage error = ErrorCode.UPSTREAM_FAILED.with(
                        status[unsuccessful.get()] == Status.FAILED
                                ? "It needs {}, which failed."
                                : "It needs {}, which did not load.",
                        safe(steps.get(unsuccessful.get()).table()));
                moves.add(new Move(open, unit, Status.QUEUED, Status.SKIPPED, error));
                unit.steps().forEach(step -> status[step] = Status.SKIPPED);
                continue;
            }
            waiting.add(unit);
            if (isMine(open, unit)
                    && routinesAgree
                    && unit.after().stream().allMatch(step -> status[step].isSuccess())
                    && locks.allow(unit)
                    && hasConnections(unit)) {
                ready.add(new Ready(open, unit));
                lock(unit);
            }
        }
        // The waiting units lock their tables, so that a later run cannot overtake them.
        if (hasLiveProcess(open)) {
            waiting.forEach(locks::add);
        }
        List<Status> all = List.of(status);
        if (all.stream().allMatch(Status::isFinished) && !isEndedElsewhere(open)) {
            boolean success = !open.queued().isRefused() && all.stream().allMatch(Status::isSuccess);
            finished.add(new Finished(
                    open,
                    success ? Status.SUCCEEDED : all.contains(Status.CANCELLED) ? Status.CANCELLED : Status.FAILED));
        }
    }

    /** Says whether another service is to finish the run. Each finishes its own, so that they count in its metrics. */
    private static boolean isEndedElsewhere(Open open) {
        return open.eligible() instanceof RunEligibility.OtherProcess
                && open.queued().commandWorker() == null
                && open.run().cancellation() == null;
    }

    private boolean isMine(Open open, Unit unit) {
        String owner = open.queued().owner(unit);
        return open.eligible() instanceof RunEligibility.ThisProcess && (owner == null || owner.equals(me.id()));
    }

    private boolean hasConnections(Unit unit) {
        return unit.connections().entrySet().stream()
                .allMatch(limit -> readersOfConnection.getOrDefault(limit.getKey(), 0) < limit.getValue());
    }

    List<Move> moves() {
        return moves;
    }

    /** Gives the units that may be claimed, most urgent first. They can all run at the same time. */
    List<Ready> ready() {
        return ready;
    }

    List<Finished> finished() {
        return finished;
    }
}
