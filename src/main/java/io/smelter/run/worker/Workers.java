package io.smelter.run.worker;

import io.smelter.run.dispatch.Dispatcher;
import io.smelter.warehouse.Warehouse;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's worker threads. A worker that is woken claims and loads one unit after another until none is ready. */
public final class Workers {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final Duration TIME_TO_ROLL_BACK = Duration.ofSeconds(8);

    private final Warehouse warehouse;
    private final RunnerOptions options;
    private final BackgroundThreads backgroundThreads;
    private final Dispatcher dispatcher;
    private final Execution.Factory factory;
    private final WorkerPool pool;
    private final Set<Execution> executions = ConcurrentHashMap.newKeySet();
    private final AtomicInteger awake = new AtomicInteger();
    private final AtomicInteger claiming = new AtomicInteger();
    private volatile boolean stopping;

    public Workers(
            String process,
            Warehouse warehouse,
            RunnerOptions options,
            BackgroundThreads backgroundThreads,
            Dispatcher dispatcher,
            Execution.Factory factory) {
        this.warehouse = warehouse;
        this.options = options;
        this.backgroundThreads = backgroundThreads;
        this.dispatcher = dispatcher;
        this.factory = factory;
        boolean clustered = options.isService() && warehouse.isShared();
        this.pool = new WorkerPool(process, options.workers(), clustered ? warehouse : null, this::work);
    }

    public void start() {
        pool.start();
    }

    /** Wakes one worker. A failure is only logged, because the next poll finds the queued work. */
    public void wake() {
        backgroundThreads.runLoggingFailures(pool::wake);
    }

    public void wakeIfAnyIsIdle() {
        if (hasIdle() && !stopping) {
            pool.wake();
        }
    }

    /** Gives the loads that are under way. */
    public Set<Execution> executions() {
        return Collections.unmodifiableSet(executions);
    }

    public boolean isStopping() {
        return stopping;
    }

    private boolean hasIdle() {
        return executions.size() + claiming.get() < options.workers();
    }

    private void work() {
        awake.incrementAndGet();
        try {
            backgroundThreads.runLoggingFailures(this::workUntilNothingIsReady);
        } finally {
            awake.decrementAndGet();
        }
    }

    private void workUntilNothingIsReady() {
        while (!stopping) {
            Dispatcher.Progress progress = claimUnit();
            progress.assignment().ifPresent(assignment -> execute(assignment, progress.moreReady()));
            if (options.isService() && progress.endedRun()) {
                // The warehouse is tidied only now, so that those who waited for the run are not delayed by it.
                warehouse.tidy();
            }
            if (progress.assignment().isEmpty()) {
                return;
            }
        }
    }

    private Dispatcher.Progress claimUnit() {
        claiming.incrementAndGet();
        try {
            return dispatcher.advanceRuns(/* claimUnit= */ true);
        } finally {
            claiming.decrementAndGet();
        }
    }

    private void execute(Dispatcher.Assignment assignment, boolean moreReady) {
        Execution execution = factory.create(assignment);
        executions.add(execution);
        try {
            // A worker is woken only if this process has an idle one, because other replicas poll for themselves.
            if (moreReady && hasIdle()) {
                wake();
            }
            execution.run();
        } finally {
            executions.remove(execution);
        }
    }

    /** Takes no more work, gives the loads under way their time to finish, and rolls back the rest. */
    public void drain() {
        stopping = true;
        if (!executions.isEmpty() && !options.drain().isZero()) {
            LOG.info(
                    "Stopping; the loads under way have {} s to finish",
                    options.drain().toSeconds());
        }
        awaitIdle(options.drain(), () -> {});
        awaitIdle(TIME_TO_ROLL_BACK, () -> executions.forEach(Execution::stop));
    }

    private void awaitIdle(Duration timeout, Runnable meanwhile) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (awake.get() > 0 && System.nanoTime() < deadline) {
            meanwhile.run();
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    public void close() {
        pool.close(executions.isEmpty());
    }
}
