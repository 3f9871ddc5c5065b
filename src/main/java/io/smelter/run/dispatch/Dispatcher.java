package io.smelter.run.dispatch;

import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import io.smelter.control.queue.Claim;
import io.smelter.control.queue.Heartbeats;
import io.smelter.control.queue.KnownSteps;
import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.RunQueue;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.smelter.run.report.LogScope;
import io.smelter.run.report.RunListener;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the unfinished runs forward in the control tables, and claims units for this process's workers.
 *
 * <p>{@link #advanceRuns} does these steps in one transaction, under a lock that one thread of one process holds at a time:
 *
 * <ol>
 *   <li>It requeues any unit whose claim may have been committed without this process hearing of it.
 *   <li>It reads the unfinished runs and the live processes, and has {@link DispatchPlan} decide what to do about them.
 *   <li>If the plan changes any step's status, it writes the changes and goes back to step 2.
 *   <li>It finishes the runs whose steps have all ended.
 *   <li>It claims a ready unit for each worker that is asking or waiting to ask, so that they share one read and one commit.
 * </ol>
 *
 * <p>The log, the listener and those who wait for a run are told only after the commit.
 */
public final class Dispatcher {
    /** A claimed unit, with what its run was queued with. */
    public record Assignment(Claim claim, QueuedRun queued) {}

    /**
     * The result of {@link #advanceRuns}.
     *
     * @param assignment the unit that was claimed, if one was asked for and one was ready
     * @param moreReady whether another worker would find a unit to claim
     * @param endedRun whether any run was finished
     * @param open the runs that are still unfinished
     */
    public record Progress(
            Optional<Assignment> assignment, boolean moreReady, boolean endedRun, List<StepRepository.OpenRun> open) {
        public Set<Long> openIds() {
            return open.stream().map(StepRepository.OpenRun::id).collect(Collectors.toSet());
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    private final Warehouse warehouse;
    private final HeartbeatMonitor heartbeatMonitor;
    private final RunEligibility eligibility;
    private final Supplier<RunListener> listener;
    private final Clock clock;
    private final Map<Long, QueuedRun> queuedRuns = new HashMap<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private final Waiters waiters;

    /** The claims whose commit was not acknowledged. No worker has them, so they would stay running for ever. */
    private final List<Claim> unconfirmed = new ArrayList<>();

    private volatile List<StepRepository.OpenRun> lastSeen = List.of();
    private KnownSteps known = KnownSteps.NONE;

    /** A worker that wants a unit. Another worker's thread may answer it, under the lock. */
    private static final class Asker {
        private @Nullable Progress answer;
    }

    private final Queue<Asker> asking = new ConcurrentLinkedQueue<>();

    /** The lock is fair, so that many requests at once cannot keep the workers from claiming. */
    private final ReentrantLock lock = new ReentrantLock(true);

    public Dispatcher(
            Warehouse warehouse,
            HeartbeatMonitor heartbeatMonitor,
            RunEligibility eligibility,
            Waiters waiters,
            Supplier<RunListener> listener,
            Clock clock) {
        this.warehouse = warehouse;
        this.heartbeatMonitor = heartbeatMonitor;
        this.eligibility = eligibility;
        this.waiters = waiters;
        this.listener = listener;
        this.clock = clock;
    }

    /**
     * Commits work that changes the queue, while no other thread or process can. The database's lock keeps out other
     * processes, and a Java lock keeps out other threads, because DuckDB has no locks to wait for.
     */
    public <T> T exclusively(Function<Session, T> work) {
        lock.lock();
        try {
            afterCommit.clear();
            T result = warehouse.transaction(session -> {
                session.catalog().lock("dispatch");
                return work.apply(session);
            });
            afterCommit.forEach(Runnable::run);
            return result;
        } catch (RuntimeException e) {
            // A failover can lose commits, and with them what was known.
            known = KnownSteps.NONE;
            throw e;
        } finally {
            lock.unlock();
        }
    }

    /** Brings the unfinished runs up to date and, if {@code claimUnit} is set, claims one ready unit for the caller. */
    public Progress advanceRuns(boolean claimUnit) {
        Asker me = new Asker();
        if (claimUnit) {
            asking.add(me);
        }
        lock.lock();
        try {
            if (me.answer != null) {
                return me.answer;
            }
            // The waiters are listed first, because a run that is queued after the read would look finished.
            Set<Long> awaited = waiters.runs();
            Progress progress = exclusively(this::advance);
            Set<Long> open = progress.openIds();
            awaited.stream().filter(run -> !open.contains(run)).forEach(waiters::release);
            return new Progress(
                    Optional.ofNullable(me.answer).flatMap(Progress::assignment),
                    progress.moreReady(),
                    progress.endedRun(),
                    progress.open());
        } finally {
            asking.remove(me);
            lock.unlock();
        }
    }

    private Progress advance(Session session) {
        StepRepository stepRepository = new StepRepository(session, clock.instant());
        // A transaction whose answer was lost held the lock until it ended, so its claim is visible by now.
        unconfirmed.forEach(
                claim -> stepRepository.unclaim(claim, heartbeatMonitor.me().id()));
        while (true) {
            List<StepRepository.OpenRun> runs = stepRepository.openRuns(known);
            readQueuedRuns(runs, session);
            List<Heartbeats.Worker> liveWorkers = runs.isEmpty() ? List.of() : heartbeatMonitor.liveWorkers(session);
            DispatchPlan dispatchPlan = new DispatchPlan(
                    eligibility.of(runs, queuedRuns, liveWorkers, session), heartbeatMonitor.me(), liveWorkers);
            if (dispatchPlan.moves().isEmpty()) {
                List<StepRepository.OpenRun> open = finishRuns(runs, dispatchPlan, stepRepository);
                afterCommit.add(0, () -> {
                    lastSeen = open;
                    known = new KnownSteps(open);
                });
                Iterator<DispatchPlan.Ready> ready = dispatchPlan.ready().iterator();
                Map<Asker, Assignment> claimed = new LinkedHashMap<>();
                asking.forEach(worker -> claimNext(ready, stepRepository).ifPresent(unit -> claimed.put(worker, unit)));
                afterCommit.add(0, () -> {
                    unconfirmed.clear();
                    asking.removeAll(claimed.keySet());
                    // Only the thread that made the claims is told that more is ready, or that a run has ended.
                    claimed.forEach(
                            (worker, unit) -> worker.answer = new Progress(Optional.of(unit), false, false, open));
                });
                return new Progress(
                        Optional.empty(),
                        ready.hasNext(),
                        !dispatchPlan.finished().isEmpty(),
                        open);
            }
            dispatchPlan.moves().forEach(move -> apply(move, stepRepository));
        }
    }

    /** Gives the runs that were unfinished at the last {@link #advanceRuns}, without asking the database. */
    public List<StepRepository.OpenRun> lastSeen() {
        return lastSeen;
    }

    /**
     * Commits work on a table's state, or refuses if the table is being loaded. A running load has read its watermark
     * already, and would overwrite the change.
     */
    public <T> T whileNotLoading(TableName table, Function<Session, T> work) {
        return exclusively(session -> {
            boolean loading = new StepRepository(session, clock.instant())
                    .openRuns().stream()
                            .flatMap(run -> run.steps().stream())
                            .anyMatch(step -> step.status() == Status.RUNNING
                                    && step.table().equals(table.key()));
            if (loading) {
                throw new RequestException(
                        ErrorCode.CONFLICT, table + " is being loaded. Try again when that has ended.");
            }
            return work.apply(session);
        });
    }

    private void readQueuedRuns(List<StepRepository.OpenRun> runs, Session session) {
        queuedRuns
                .keySet()
                .retainAll(runs.stream().map(StepRepository.OpenRun::id).collect(Collectors.toSet()));
        runs.forEach(run -> queuedRuns.computeIfAbsent(run.id(), new RunQueue(session)::get));
    }

    private void apply(DispatchPlan.Move move, StepRepository stepRepository) {
        StepRepository.OpenRun run = move.open().run();
        if (!stepRepository.move(run.id(), move.unit(), move.from(), move.to(), move.error())) {
            return;
        }
        boolean dryRun = move.open().queued().request().dryRun();
        for (int step : move.unit().steps()) {
            String table = run.steps().get(step).table();
            if (move.from() == Status.RUNNING) {

                String fate = move.to() + (move.error() == null ? " again" : ": " + move.error());
                afterCommit.add(() -> LogScope.within(
                        run.id(),
                        table,
                        () -> LOG.info("Run {}: {} was interrupted, and is {}", run.id(), table, fate)));
            }
            if (move.to().isFinished()) {
                afterCommit.add(
                        () -> listener.get().stepEnded(table, move.to(), Optional.empty(), RowCounts.NONE, dryRun));
            }
        }
    }

    /** Finishes the runs that the plan says have ended, and gives the others. */
    private List<StepRepository.OpenRun> finishRuns(
            List<StepRepository.OpenRun> runs, DispatchPlan dispatchPlan, StepRepository stepRepository) {
        List<StepRepository.OpenRun> open = new ArrayList<>(runs);
        for (DispatchPlan.Finished finished : dispatchPlan.finished()) {
            StepRepository.OpenRun run = finished.open().run();
            Duration took = stepRepository.finish(run, finished.status());
            open.removeIf(each -> each.id() == run.id());
            afterCommit.add(() -> {
                LogScope.within(run.id(), null, () -> LOG.info("Run {} {}", run.id(), finished.status()));
                listener.get().runEnded(finished.open().queued().trigger(), finished.status(), took);
            });
        }
        return open;
    }

    private Optional<Assignment> claimNext(Iterator<DispatchPlan.Ready> units, StepRepository stepRepository) {
        while (units.hasNext()) {
            DispatchPlan.Ready ready = units.next();
            Optional<Claim> claim = stepRepository.claim(
                    ready.open().run(), ready.unit(), heartbeatMonitor.me().id());
            if (claim.isPresent()) {
                unconfirmed.add(claim.get());
                return Optional.of(new Assignment(claim.get(), ready.open().queued()));
            }
        }
        return Optional.empty();
    }
}
