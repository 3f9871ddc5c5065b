package io.smelter.run;

import io.smelter.warehouse.Warehouse;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This process's workers. Each, once woken, loads one unit after another until none is ready. */
final class Workers {
    private static final Logger LOG = LoggerFactory.getLogger(Workers.class);
    private static final Duration TIME_TO_ROLL_BACK = Duration.ofSeconds(8);

    private final Warehouse warehouse;
    private final Runner.Options options;
    private final Ticker ticker;
    private final Handouts handouts;
    private final Function<Dispatcher.Assignment, Execution> newExecution;
    private final WorkerPool pool;
    private final Set<Execution> executions = ConcurrentHashMap.newKeySet();
    private final AtomicInteger awake = new AtomicInteger();
    private volatile boolean stopping;

    Workers(
            String process,
            Warehouse warehouse,
            Runner.Options options,
            Ticker ticker,
            Handouts handouts,
            Function<Dispatcher.Assignment, Execution> newExecution) {
        this.warehouse = warehouse;
        this.options = options;
        this.ticker = ticker;
        this.handouts = handouts;
        this.newExecution = newExecution;
        boolean clustered = options.isService() && warehouse.isShared();
        this.pool = new WorkerPool(process, options.workers(), clustered ? warehouse : null, this::work);
    }

    void start() {
        pool.start();
    }

    /** If this fails, the work stays queued, and the ticker finds it. */
    void wake() {
        ticker.guarded(pool::wake);
    }

    void wakeIfAnyIsIdle() {
        if (hasIdle() && !stopping) {
            pool.wake();
        }
    }

    /** The loads under way. */
    Set<Execution> executions() {
        return Collections.unmodifiableSet(executions);
    }

    boolean isStopping() {
        return stopping;
    }

    private boolean hasIdle() {
        return executions.size() + handouts.asking() < options.workers();
    }

    private void work() {
        awake.incrementAndGet();
        try {
            ticker.guarded(this::workUntilNothingIsReady);
        } finally {
            awake.decrementAndGet();
        }
    }

    private void workUntilNothingIsReady() {
        while (!stopping) {
            Handouts.Handout handout = handouts.next();
            handout.assignment().ifPresent(assignment -> execute(assignment, handout.moreReady()));
            if (options.isService() && handout.endedRun()) {
                // Those who waited for the run have their answer by now.
                warehouse.tidy();
            }
            if (handout.assignment().isEmpty()) {
                return;
            }
        }
    }

    private void execute(Dispatcher.Assignment assignment, boolean moreReady) {
        Execution execution = newExecution.apply(assignment);
        executions.add(execution);
        try {
            // Other replicas look for themselves.
            if (moreReady && hasIdle()) {
                wake();
            }
            execution.run();
        } finally {
            executions.remove(execution);
            handouts.done(assignment);
        }
    }

    /** Takes no more work, gives the loads under way their time to finish, and rolls back the rest. */
    void drain() {
        stopping = true;
        if (!executions.isEmpty() && !options.drain().isZero()) {
            LOG.info(
                    "Stopping; the loads under way have {} s to finish",
                    options.drain().toSeconds());
        }
        awaitRest(options.drain(), () -> {});
        awaitRest(TIME_TO_ROLL_BACK, () -> executions.forEach(Execution::stop));
    }

    private void awaitRest(Duration patience, Runnable meanwhile) {
        long deadline = System.nanoTime() + patience.toNanos();
        while (awake.get() > 0 && System.nanoTime() < deadline) {
            meanwhile.run();
            LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
        }
    }

    void close() {
        pool.close(executions.isEmpty());
    }
}
