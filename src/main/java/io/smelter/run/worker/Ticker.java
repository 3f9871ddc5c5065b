package io.smelter.run.worker;

import io.smelter.error.Failure;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads of the background chores. No failure ends a chore, and an outage is logged once. */
public final class Ticker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Ticker.class);

    private final List<ScheduledExecutorService> threads = new CopyOnWriteArrayList<>();
    private final AtomicBoolean unreachable = new AtomicBoolean();
    private volatile boolean closed;

    /** On a thread of its own, so that a slow chore delays no other. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task catches everything, and ends with the ticker.
    public void repeat(String name, Duration pause, Runnable chore) {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
        threads.add(executor);
        executor.scheduleWithFixedDelay(
                () -> guarded(chore), pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    public void guarded(Runnable task) {
        try {
            task.run();
        } catch (Failure e) {
            if (!closed && !unreachable.getAndSet(true)) {
                LOG.warn("The control tables are out of reach; work goes on when they are back. {}", e.getMessage());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("A worker met an internal error", e);
        }
    }

    public void reached() {
        if (unreachable.getAndSet(false)) {
            LOG.info("The warehouse answers again");
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(ExecutorService::shutdown);
    }
}
