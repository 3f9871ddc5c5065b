package io.smelter.run.dispatch;

import io.smelter.control.Origin;
import io.smelter.control.queue.Delivery;
import io.smelter.control.queue.IdempotencyKeys;
import io.smelter.control.queue.RunQueue;
import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.smelter.project.Table;
import io.smelter.run.plan.Plan;
import io.smelter.run.plan.Projects;
import io.smelter.warehouse.Session;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Adds runs to the queue: once for each Idempotency-Key, and only while the queue has room. */
public final class RunSubmitter {
    private final Dispatcher dispatcher;
    private final HeartbeatMonitor heartbeatMonitor;
    private final Projects projects;
    private final int longestQueue;
    private final Clock clock;

    public RunSubmitter(
            Dispatcher dispatcher,
            HeartbeatMonitor heartbeatMonitor,
            Projects projects,
            int longestQueue,
            Clock clock) {
        this.dispatcher = dispatcher;
        this.heartbeatMonitor = heartbeatMonitor;
        this.projects = projects;
        this.longestQueue = longestQueue;
        this.clock = clock;
    }

    public RunQueue.NewRun newRun(Plan plan, Origin origin, @Nullable Delivery delivery) {
        Projects.Version version = projects.versionOf(plan.project());
        return new RunQueue.NewRun(
                origin,
                plan.request(),
                plan.project(),
                version.stored(),
                version.inputs().forTables(plan.tables()),
                plan.tables().stream().map(Table::name).toList(),
                plan.units(),
                heartbeatMonitor.me().isService() ? null : heartbeatMonitor.me().id(),
                delivery,
                null);
    }

    /**
     * Queues a run. Only one request at a time waits for the dispatcher's lock, so that no worker waits behind many.
     */
    public synchronized Submission submit(RunQueue.NewRun run, Optional<IdempotencyKeys.Key> key) {
        return dispatcher.exclusively(session -> key.flatMap(found -> findRun(found, session))
                .map(id -> new Submission(id, false))
                .orElseGet(() -> new Submission(add(run, key, session), true)));
    }

    public static Optional<Long> findRun(IdempotencyKeys.Key key, Session session) {
        return new IdempotencyKeys(session).find(key).map(taken -> {
            if (!taken.bodyHash().equals(key.bodyHash())) {
                throw new RequestException(
                        ErrorCode.CONFLICT,
                        "Run " + taken.runId() + " has this Idempotency-Key, with another body or URL. Use a new key.");
            }
            return taken.runId();
        });
    }

    private long add(RunQueue.NewRun run, Optional<IdempotencyKeys.Key> key, Session session) {
        RunQueue queue = new RunQueue(session);
        if (heartbeatMonitor.me().isService() && queue.length() >= longestQueue) {
            throw new RequestException(
                    ErrorCode.BUSY,
                    longestQueue
                            + " runs are unfinished, which is all that SMELTER_MAX_QUEUE allows. Try again later.");
        }
        long id = queue.add(run, clock.instant());
        key.ifPresent(found -> new IdempotencyKeys(session).add(found, id, run.delivery()));
        return id;
    }
}
