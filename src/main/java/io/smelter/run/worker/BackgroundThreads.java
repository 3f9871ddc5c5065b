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

/** Runs the repeating background jobs. A failure does not end a job, and an outage is logged once. */
public final class BackgroundThreads implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundThreads.class);

    private final List<ScheduledExecutorService> threads = new CopyOnWriteArrayList<>();
    private final AtomicBoolean unreachable = new AtomicBoolean();
    private volatile boolean closed;

    /** Repeats a job on a thread of its own, so that a slow job delays no other. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task catches everything, and ends when this is closed.
    public void repeat(String name, Duration pause, Runnable job) {
        ScheduledExecutorService executor = Executors.newSingleThreadScheduledExecutor(task -> {
            Thread thread = new Thread(task, name);
            thread.setDaemon(true);
            return thread;
        });
        threads.add(executor);
        executor.scheduleWithFixedDelay(
                () -> runLoggingFailures(job), pause.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
    }

    public void runLoggingFailures(Runnable task) {
        try {
            task.run();
        } catch (Failure e) {
            if (!closed && !unreachable.getAndSet(true)) {
                LOG.warn(
                        e.isTransient()
                                ? "The control tables cannot be reached; work resumes when they can. {}"
                                : "Background work failed, and will be tried again. {}",
                        e.error());
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("A worker met an internal error", e);
        }
    }

    public void warehouseReached() {
        if (unreachable.getAndSet(false)) {
            LOG.info("The warehouse can be reached again");
        }
    }

    @Override
    public void close() {
        closed = true;
        threads.forEach(ExecutorService::shutdown);
    }
}
