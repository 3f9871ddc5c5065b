package io.smelter.run;

import io.smelter.control.Origin;
import io.smelter.control.queue.Delivery;
import io.smelter.control.queue.IdempotencyKeys;
import io.smelter.control.queue.RunQueue;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.smelter.project.Table;
import io.smelter.run.dispatch.Dispatcher;
import io.smelter.run.dispatch.HeartbeatMonitor;
import io.smelter.run.dispatch.RunEligibility;
import io.smelter.run.dispatch.RunProjects;
import io.smelter.run.dispatch.RunSubmitter;
import io.smelter.run.dispatch.Submission;
import io.smelter.run.dispatch.UnownedTimer;
import io.smelter.run.dispatch.Waiters;
import io.smelter.run.dispatch.Workload;
import io.smelter.run.notify.Notifier;
import io.smelter.run.plan.Plan;
import io.smelter.run.plan.Projects;
import io.smelter.run.report.RunListener;
import io.smelter.run.schedule.ScheduleOwnership;
import io.smelter.run.schedule.Schedules;
import io.smelter.run.worker.BackgroundThreads;
import io.smelter.run.worker.Execution;
import io.smelter.run.worker.RunContexts;
import io.smelter.run.worker.RunnerOptions;
import io.smelter.run.worker.Workers;
import io.smelter.source.read.Sources;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Queues and cancels runs, and owns this process's dispatcher, workers and background threads. */
public final class Runner implements AutoCloseable {

    private static final Duration TICK = Duration.ofMillis(500);

    private final Warehouse warehouse;
    private final RunnerOptions options;
    private final Clock clock;
    private final HeartbeatMonitor heartbeatMonitor;
    private final Dispatcher dispatcher;
    private final RunSubmitter submitter;
    private final RunContexts contexts;
    private final BackgroundJobs backgroundJobs;
    private final Workers workers;
    private final BackgroundThreads backgroundThreads = new BackgroundThreads();
    private final Waiters waiters = new Waiters();
    private volatile RunListener listener = RunListener.NOBODY;

    public Runner(Warehouse warehouse, Projects projects, RunnerOptions options, Clock clock) {
        this.warehouse = warehouse;
        this.options = options;
        this.clock = clock;
        this.heartbeatMonitor = new HeartbeatMonitor(warehouse, options.isService(), options.deadAfter(), clock);
        RunProjects runProjects = new RunProjects(projects);
        Supplier<UnownedTimer> unownedTimer = () -> new UnownedTimer(options.deadAfter(), clock);
        this.dispatcher = new Dispatcher(
                warehouse,
                heartbeatMonitor,
                new RunEligibility(runProjects, heartbeatMonitor, unownedTimer.get()),
                waiters,
                () -> listener,
                clock);
        this.submitter = new RunSubmitter(dispatcher, heartbeatMonitor, projects, options.longestQueue(), clock);
        this.contexts = new RunContexts(warehouse, runProjects, options, clock);
        this.backgroundJobs = new BackgroundJobs(
                warehouse,
                projects,
                dispatcher,
                new Notifier(warehouse, projects, runProjects, unownedTimer.get(), clock),
                clock);
        heartbeatMonitor.beat();
        this.workers = new Workers(
                heartbeatMonitor.me().id(),
                warehouse,
                options,
                backgroundThreads,
                dispatcher,
                new Execution.Factory(warehouse, contexts, () -> listener, options.outageWait(), clock));
        workers.start();
        backgroundThreads.repeat("heartbeat", TICK, heartbeatMonitor::beat);
        backgroundThreads.repeat("dispatch", TICK, this::poll);
        backgroundThreads.repeat("watchdog", TICK, () -> workers.executions().forEach(Execution::watch));
        if (options.isService()) {
            Schedules schedules = new Schedules(
                    projects,
                    dispatcher,
                    submitter,
                    new ScheduleOwnership(heartbeatMonitor, unownedTimer.get()),
                    id -> dispatcher.lastSeen().stream().anyMatch(run -> run.id() == id),
                    clock);
            backgroundJobs.startForService(backgroundThreads, () -> {
                if (options.firesSchedules() && !isStopping() && schedules.fireDue()) {
                    workers.wake();
                }
            });
        }
    }

    /** Queues a run, and gives its id. If the idempotency key was used before, it gives the id of that run instead. */
    public long submit(Supplier<Plan> plan, Origin origin, Optional<IdempotencyKeys.Key> key) {
        // The key is looked up before planning, so that a repeat gets its run even if the project is now invalid.
        return key.flatMap(found -> warehouse.read(session -> RunSubmitter.findRun(found, session)))
                .orElseGet(() -> {
                    long id = submit(submitter.newRun(plan.get(), origin, null), key)
                            .runId();
                    workers.wake();
                    return id;
                });
    }

    /** Queues a run that loads a pushed body from this process's spool, unless the idempotency key has a run already. */
    public Submission push(
            Plan plan, Origin origin, Table table, Sources.Body body, Optional<IdempotencyKeys.Key> key) {
        Delivery delivery = new Delivery(
                plan.tables().indexOf(table),
                heartbeatMonitor.me().id(),
                String.valueOf(body.file().getFileName()),
                body.format(),
                body.charset());
        Submission queued = submit(submitter.newRun(plan, origin, delivery), key);
        // No worker is woken while one is loading this table, because that one will claim the next push.
        if (queued.isNew() && workers.executions().stream().noneMatch(execution -> execution.loads(table))) {
            workers.wake();
        }
        return queued;
    }

    private Submission submit(RunQueue.NewRun run, Optional<IdempotencyKeys.Key> key) {
        if (isStopping()) {
            throw new RequestException(ErrorCode.UNAVAILABLE, "The service is stopping. Try again shortly.");
        }
        return submitter.submit(run, key);
    }

    /** Cancels a run. Its running loads are rolled back, in whichever process they are, and the rest never start. */
    public void cancel(long runId, @Nullable String caller) {
        dispatcher.exclusively(session -> new StepRepository(session, clock.instant()).requestCancel(runId, caller));
        poll();
    }

    /**
     * Completes when the run is finished, whichever process finishes it, or when this one has stopped. Cancelling it
     * affects no other waiter.
     */
    public CompletableFuture<Void> whenFinished(long runId) {
        return waiters.add(runId);
    }

    /** Commits some work, during which no load of the table can start. */
    public <T> T whileNotLoading(TableName table, Function<Session, T> work) {
        return dispatcher.whileNotLoading(table, work);
    }

    public void listen(RunListener newListener) {
        listener = newListener;
    }

    public Workload workload() {
        List<StepRepository.OpenRun> runs = dispatcher.lastSeen();
        int queued = (int) runs.stream().filter(run -> run.startedAt() == null).count();
        return new Workload(queued, runs.size() - queued, workers.executions().size(), options.workers());
    }

    public boolean isStopping() {
        return workers.isStopping();
    }

    /**
     * Advances the runs, passes cancels on to the loads under way, and wakes a worker if a unit is ready. Polling finds what
     * no wake-up announces: work that a dead process left, or that another replica freed or cancelled.
     */
    private void poll() {
        Dispatcher.Progress progress = dispatcher.advanceRuns(/* claimUnit= */ false);
        progress.open().stream()
                .filter(run -> run.cancellation() != null)
                .forEach(run -> workers.executions().forEach(execution -> execution.cancelIfPartOf(run)));
        contexts.forgetAllBut(progress.openIds());
        if (progress.moreReady()) {
            workers.wakeIfAnyIsIdle();
        }
        backgroundThreads.warehouseReached();
    }

    /**
     * Takes no more work, gives the loads under way their time to finish, and rolls back the rest. A service's go back
     * into the queue; a command's run is cancelled.
     */
    @Override
    public synchronized void close() {
        if (isStopping()) {
            return;
        }
        workers.drain();
        backgroundThreads.close();
        workers.close();
        backgroundThreads.runLoggingFailures(() -> {
            // The first call finishes the runs whose last steps have just ended here, which only a live process does.
            // The second releases the units that this process still held when it left.
            dispatcher.advanceRuns(/* claimUnit= */ false);
            heartbeatMonitor.leave();
            dispatcher.advanceRuns(/* claimUnit= */ false);
            if (!options.isService()) {
                backgroundJobs.finishCommand();
            }
        });
        waiters.runs().forEach(waiters::release);
    }
}
