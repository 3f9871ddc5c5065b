package io.smelter.run;

import io.smelter.control.Board;
import io.smelter.control.Delivery;
import io.smelter.control.IdempotencyKeys;
import io.smelter.control.Origin;
import io.smelter.control.RunQueue;
import io.smelter.project.Table;
import io.smelter.source.Spool;
import io.smelter.source.read.Sources;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Queues runs and works through them, until it is closed. */
public final class Runner implements AutoCloseable {
    /**
     * How this process works.
     *
     * @param isService a service works on every service's runs; a command only on its own
     * @param deadAfter how long another process may be silent before its work is taken over
     * @param drain how long the loads under way may go on once the process is told to stop
     * @param longestQueue how many runs may be unfinished before a request for another is refused
     */
    public record Options(
            boolean isService,
            int workers,
            Path dataFolder,
            Spool spool,
            Duration deadAfter,
            Duration drain,
            int longestQueue,
            boolean firesSchedules) {}

    public record Queued(long runId, boolean isNew) {}

    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration TIME_TO_ROLL_BACK = Duration.ofSeconds(8);

    private final Warehouse warehouse;
    private final Options options;
    private final Clock clock;
    private final Presence presence;
    private final Dispatcher dispatcher;
    private final Admissions admissions;
    private final Claims claims;
    private final RunContexts contexts;
    private final Chores chores;
    private final WorkerPool pool;
    private final Ticker ticker = new Ticker();
    private final Handouts handouts = new Handouts(this::turn);
    private final Set<Execution> executions = ConcurrentHashMap.newKeySet();
    private final AtomicInteger awakeWorkers = new AtomicInteger();
    private final Map<Long, CompletableFuture<Void>> awaited = new ConcurrentHashMap<>();
    private volatile RunListener listener = RunListener.NOBODY;
    private volatile List<Board.OpenRun> lastSeen = List.of();
    private volatile boolean stopping;

    public Runner(Warehouse warehouse, Projects projects, Options options, Clock clock) {
        this.warehouse = warehouse;
        this.options = options;
        this.clock = clock;
        this.presence = new Presence(warehouse, options.isService(), options.deadAfter(), clock);
        this.dispatcher = new Dispatcher(warehouse, presence, () -> listener, clock);
        this.admissions = new Admissions(dispatcher, presence, options.longestQueue(), clock);
        this.claims = new Claims(dispatcher, presence.me().id(), clock);
        this.contexts = new RunContexts(warehouse, projects, options, clock);
        this.chores = new Chores(warehouse, projects, dispatcher, clock);
        presence.beat();
        boolean clustered = options.isService() && warehouse.isShared();
        this.pool = new WorkerPool(
                presence.me().id(), options.workers(), clustered ? warehouse.dataSource() : null, this::work);
        pool.start();
        ticker.repeat("heartbeat", TICK, presence::beat);
        ticker.repeat("dispatch", TICK, this::lookForWork);
        ticker.repeat("watchdog", TICK, () -> executions.forEach(Execution::watch));
        if (options.isService()) {
            Schedules schedules = new Schedules(projects, dispatcher, admissions, clock);
            chores.startForService(ticker, () -> {
                if (options.firesSchedules() && !stopping && schedules.fireDue()) {
                    wake();
                }
            });
        }
    }

    /** Queues a run. A key that is taken gives its run instead. */
    public long submit(Supplier<Plan> plan, Origin origin, Optional<IdempotencyKeys.Key> key) {
        // Before it is planned: a repeat gets its run even if the project has been broken since.
        return key.flatMap(found -> warehouse.read(session -> Admissions.runWith(found, session)))
                .orElseGet(() -> {
                    long id = admit(admissions.newRun(plan.get(), origin, null), key)
                            .runId();
                    wake();
                    return id;
                });
    }

    /** Queues the run that loads a body in this process's spool. A key that is taken gives its run instead. */
    public Queued push(Plan plan, Origin origin, Table table, Sources.Body body, Optional<IdempotencyKeys.Key> key) {
        Delivery delivery = new Delivery(
                plan.tables().indexOf(table),
                presence.me().id(),
                String.valueOf(body.file().getFileName()),
                body.format());
        Queued queued = admit(admissions.newRun(plan, origin, delivery), key);
        // While a worker here is loading the table, it takes the next push itself.
        if (queued.isNew() && executions.stream().noneMatch(execution -> execution.loads(table))) {
            wake();
        }
        return queued;
    }

    private Queued admit(RunQueue.NewRun run, Optional<IdempotencyKeys.Key> key) {
        if (stopping) {
            throw new RequestException(
                    RequestException.Kind.UNAVAILABLE, "The service is stopping. Try again shortly.");
        }
        return admissions.admit(run, key);
    }

    /** Has the run's loads rolled back, in whichever process they are, and the rest not started. */
    public void cancel(long runId, @Nullable String caller) {
        dispatcher.exclusively(session -> new Board(session, clock.instant()).requestCancel(runId, caller));
        lookForWork();
    }

    /** If this fails, the run is queued all the same, and the ticker finds it. */
    private void wake() {
        ticker.guarded(pool::wake);
    }

    /**
     * Completes when the run is finished, whichever process finishes it, or when this one has stopped. Cancelling it
     * affects no other waiter.
     */
    public CompletableFuture<Void> whenFinished(long runId) {
        return awaited.computeIfAbsent(runId, id -> new CompletableFuture<>()).copy();
    }

    /** Commits some work, during which no load of the table can start. */
    public <T> T whileNotLoading(TableName table, Function<Session, T> work) {
        return dispatcher.whileNotLoading(table, work);
    }

    public void listen(RunListener newListener) {
        listener = newListener;
    }

    public Workload workload() {
        List<Board.OpenRun> runs = lastSeen;
        int queued = (int) runs.stream().filter(run -> run.startedAt() == null).count();
        return new Workload(queued, runs.size() - queued, executions.size(), options.workers());
    }

    public boolean isStopping() {
        return stopping;
    }

    private void work() {
        awakeWorkers.incrementAndGet();
        try {
            ticker.guarded(this::workUntilNothingIsReady);
        } finally {
            awakeWorkers.decrementAndGet();
        }
    }

    private void workUntilNothingIsReady() {
        while (!stopping) {
            Handouts.Handout handout = handouts.next();
            Optional<Dispatcher.Turn> turn = handout.turn();
            handout.assignment()
                    .ifPresent(assignment -> execute(
                            assignment, turn.filter(Dispatcher.Turn::moreReady).isPresent()));
            if (options.isService() && turn.filter(Dispatcher.Turn::endedRun).isPresent()) {
                // Those who waited for the run have their answer by now.
                warehouse.tidy();
            }
            if (handout.assignment().isEmpty()) {
                return;
            }
        }
    }

    private void execute(Dispatcher.Assignment assignment, boolean moreReady) {
        Execution execution = new Execution(warehouse, contexts, assignment, listener, clock);
        executions.add(execution);
        try {
            // Other replicas look for themselves.
            if (moreReady && hasIdleWorker()) {
                wake();
            }
            execution.run();
        } finally {
            executions.remove(execution);
        }
    }

    /** Finds what no wake-up announced: work left by a dead process, or freed or cancelled by another replica. */
    private void lookForWork() {
        if (turn(0).moreReady() && hasIdleWorker() && !stopping) {
            pool.wake();
        }
        ticker.reached();
    }

    private boolean hasIdleWorker() {
        return executions.size() + handouts.asking() < options.workers();
    }

    private Dispatcher.Turn turn(int wanted) {
        // Taken first: a run that is queued after the board was read is not in it, and yet is not finished.
        Set<Long> waitedFor = new HashSet<>(awaited.keySet());
        Dispatcher.Turn turn = claims.turn(wanted);
        lastSeen = turn.open();
        turn.open().stream()
                .filter(run -> run.cancellation() != null)
                .forEach(run -> executions.forEach(execution -> execution.cancelIfOf(run)));
        waitedFor.removeAll(turn.openIds());
        waitedFor.forEach(this::release);
        contexts.forgetAllBut(turn.openIds());
        return turn;
    }

    private void release(long runId) {
        Optional.ofNullable(awaited.remove(runId)).ifPresent(waiter -> waiter.complete(null));
    }

    /**
     * Takes no more work, gives the loads under way their time to finish, and rolls back the rest. A service's go back
     * into the queue; a command's run is cancelled.
     */
    @Override
    public synchronized void close() {
        if (stopping) {
            return;
        }
        stopping = true;
        if (!executions.isEmpty() && !options.drain().isZero()) {
            LOG.info(
                    "Stopping; the loads under way have {} s to finish",
                    options.drain().toSeconds());
        }
        awaitWorkers(options.drain(), () -> {});
        // A cancel that arrives between two statements is lost, so it is repeated.
        awaitWorkers(TIME_TO_ROLL_BACK, () -> executions.forEach(Execution::stop));
        ticker.close();
        pool.close(executions.isEmpty());
        ticker.guarded(() -> {
            // Once it has left, it would not end the runs whose last steps it has just finished.
            turn(0);
            presence.leave();
            turn(0);
            if (!options.isService()) {
                chores.finishCommand();
            }
        });
        Set.copyOf(awaited.keySet()).forEach(this::release);
    }

    private void awaitWorkers(Duration patience, Runnable meanwhile) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (awakeWorkers.get() > 0 && System.nanoTime() < deadline) {
            meanwhile.run();
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }
}
