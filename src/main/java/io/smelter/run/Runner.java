package io.smelter.run;

import io.smelter.control.Delivery;
import io.smelter.control.PushKeys;
import io.smelter.control.RunQueue;
import io.smelter.project.Table;
import io.smelter.source.Sources;
import io.smelter.source.Spool;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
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
     */
    public record Options(boolean isService, int workers, Path dataFolder, Spool spool, Duration deadAfter) {}

    public record Queued(long runId, boolean isNew) {}

    private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
    private static final Duration TICK = Duration.ofMillis(500);
    private static final Duration TIME_TO_STOP = Duration.ofSeconds(10);

    private final Warehouse warehouse;
    private final Options options;
    private final Clock clock;
    private final Presence presence;
    private final Dispatcher dispatcher;
    private final Claims claims;
    private final RunContexts contexts;
    private final WorkerPool pool;
    private final ScheduledExecutorService ticker = Executors.newScheduledThreadPool(2, task -> {
        Thread thread = new Thread(task, "ticker");
        thread.setDaemon(true);
        return thread;
    });
    private final Set<Execution> executions = ConcurrentHashMap.newKeySet();
    private final Map<Long, CompletableFuture<Void>> awaited = new ConcurrentHashMap<>();
    private final AtomicBoolean unreachable = new AtomicBoolean();
    private volatile boolean closing;

    public Runner(Warehouse warehouse, Projects projects, Options options, Clock clock) {
        this.warehouse = warehouse;
        this.options = options;
        this.clock = clock;
        this.presence = new Presence(warehouse, options.isService(), options.deadAfter(), clock);
        this.dispatcher = new Dispatcher(warehouse, presence, clock);
        this.claims = new Claims(warehouse, dispatcher, presence.me().id(), clock);
        this.contexts = new RunContexts(warehouse, projects, options, clock);
        presence.beat();
        boolean clustered = options.isService() && warehouse.isShared();
        this.pool = new WorkerPool(
                presence.me().id(), options.workers(), clustered ? warehouse.dataSource() : null, this::work);
        pool.start();
        repeat(presence::beat);
        repeat(this::lookForWork);
    }

    /** Queues a run, and returns its id. */
    public long submit(Plan plan, String trigger, @Nullable Long retryOf) {
        long id = dispatcher.queue(newRun(plan, trigger, retryOf, null));
        wake();
        return id;
    }

    /** Queues the run that loads a body in this process's spool. A key that is taken gives its run instead. */
    public Queued push(Plan plan, String trigger, Table table, Sources.Body body, Optional<PushKeys.Key> key) {
        Delivery delivery = new Delivery(
                plan.tables().indexOf(table),
                presence.me().id(),
                String.valueOf(body.file().getFileName()),
                body.format());
        RunQueue.NewRun run = newRun(plan, trigger, null, delivery);
        Queued queued =
                key.map(found -> dispatcher.queue(run, found)).orElseGet(() -> new Queued(dispatcher.queue(run), true));
        // While a worker here is loading the table, it takes the next push itself.
        if (queued.isNew() && executions.stream().noneMatch(execution -> execution.loads(table))) {
            wake();
        }
        return queued;
    }

    private RunQueue.NewRun newRun(Plan plan, String trigger, @Nullable Long retryOf, @Nullable Delivery delivery) {
        return new RunQueue.NewRun(
                trigger,
                retryOf,
                plan.request(),
                plan.project(),
                plan.tables().stream().map(Table::name).toList(),
                plan.units(),
                options.isService() ? null : presence.me().id(),
                delivery);
    }

    /** If this fails, the run is queued all the same, and the ticker finds it. */
    private void wake() {
        guarded(pool::wake);
    }

    /** Completes when the run is finished, whichever process finishes it. Cancelling it affects no other waiter. */
    public CompletableFuture<Void> whenFinished(long runId) {
        return awaited.computeIfAbsent(runId, id -> new CompletableFuture<>()).copy();
    }

    /** Commits some work, during which no load of the table can start. */
    public <T> T whileNotLoading(TableName table, Function<Session, T> work) {
        return dispatcher.whileNotLoading(table, work);
    }

    private void work() {
        guarded(() -> {
            while (!closing) {
                Dispatcher.Turn turn = turn(true);
                if (turn.assignment().isEmpty()) {
                    return;
                }
                Execution execution =
                        new Execution(warehouse, contexts, turn.assignment().get(), clock);
                executions.add(execution);
                try {
                    if (turn.moreReady() && (warehouse.isShared() || hasIdleWorker())) {
                        guarded(pool::wake);
                    }
                    execution.run();
                } finally {
                    executions.remove(execution);
                }
            }
        });
    }

    /** Finds what no wake-up announced: work left by a dead process, or freed by another replica. */
    private void lookForWork() {
        if (turn(false).moreReady() && hasIdleWorker()) {
            pool.wake();
        }
        if (unreachable.getAndSet(false)) {
            LOG.info("The warehouse answers again");
        }
    }

    private boolean hasIdleWorker() {
        return executions.size() < options.workers();
    }

    private Dispatcher.Turn turn(boolean claiming) {
        // Taken first: a run that is queued after the board was read is not in it, and yet is not finished.
        Set<Long> waitedFor = new HashSet<>(awaited.keySet());
        Dispatcher.Turn turn = claims.turn(claiming);
        waitedFor.removeAll(turn.open());
        waitedFor.forEach(id -> Optional.ofNullable(awaited.remove(id)).ifPresent(waiter -> waiter.complete(null)));
        contexts.forgetAllBut(turn.open());
        return turn;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task catches everything, and ends with the ticker.
    private void repeat(Runnable task) {
        ticker.scheduleWithFixedDelay(() -> guarded(task), TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void guarded(Runnable task) {
        try {
            task.run();
        } catch (Failure e) {
            if (!closing && !unreachable.getAndSet(true)) {
                LOG.warn("The control tables are out of reach; work goes on when they are back. {}", e.getMessage());
            }
        } catch (RuntimeException e) {
            LOG.error("A worker met an internal error", e);
        }
    }

    /** Rolls back the loads under way. A service's go back into the queue; a command's run is cancelled. */
    @Override
    public void close() {
        closing = true;
        ticker.shutdown();
        long deadline = System.nanoTime() + TIME_TO_STOP.toNanos();
        while (!executions.isEmpty() && System.nanoTime() < deadline) {
            // A cancel that arrives between two statements is lost, so it is repeated.
            executions.forEach(Execution::stop);
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        pool.close(executions.isEmpty());
        guarded(() -> {
            presence.leave();
            turn(false);
        });
    }
}
