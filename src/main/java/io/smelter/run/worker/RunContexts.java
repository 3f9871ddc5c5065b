package io.smelter.run.worker;

import io.smelter.control.queue.Delivery;
import io.smelter.control.queue.QueuedRun;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.Preparation;
import io.smelter.load.context.LoadContext;
import io.smelter.project.graph.Project;
import io.smelter.run.dispatch.RunProjects;
import io.smelter.source.SqlBinder;
import io.smelter.source.read.Sources;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/** Gives a worker the project and params that a run was queued with, with the warehouse prepared for them. */
public final class RunContexts {
    private static final int MILLIS_BETWEEN_CHECKS = 50;

    private final Warehouse warehouse;
    private final RunProjects projects;
    private final RunnerOptions options;
    private final Clock clock;
    private final Map<Long, LoadContext> contexts = new ConcurrentHashMap<>();
    private final Set<Long> prepared = ConcurrentHashMap.newKeySet();
    private final ReentrantLock preparing = new ReentrantLock();

    public RunContexts(Warehouse warehouse, RunProjects projects, RunnerOptions options, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.options = options;
        this.clock = clock;
    }

    LoadContext of(QueuedRun queued) {
        return contexts.computeIfAbsent(queued.runId(), id -> {
            Project project = projects.claimed(id)
                    .orElseThrow(() -> new Failure(ErrorCode.TAKEN_OVER, "Another worker has taken over this step."));
            SqlBinder binder =
                    SqlBinder.of(project, warehouse.dialect(), queued.request().params());
            return new LoadContext(
                    warehouse,
                    new Sources(options.dataFolder(), options.spool(), binder, pushed(queued, project)),
                    queued.request(),
                    clock);
        });
    }

    private Map<TableName, Sources.Body> pushed(QueuedRun queued, Project project) {
        Delivery delivery = queued.delivery();
        return delivery == null
                ? Map.of()
                : Map.of(
                        project.find(queued.request().select().get(0))
                                .orElseThrow()
                                .name(),
                        new Sources.Body(
                                options.spool().folder().resolve(delivery.file()),
                                delivery.format(),
                                delivery.charset()));
    }

    /**
     * Creates a run's schemas and applies its changed routines, unless that has been done. A run that is prepared never
     * waits here. Other runs prepare one at a time: {@link DispatchPlan} lets runs overlap only if they have the same routines,
     * so a routine that one of them is applying is one that the others need too.
     *
     * @throws Failure if the load is stopped while it waits
     */
    void prepare(QueuedRun queued, CancellationToken cancellationToken) {
        if (prepared.contains(queued.runId())) {
            return;
        }
        lockUnlessStopped(cancellationToken);
        try {
            if (!prepared.contains(queued.runId())) {
                Preparation.ensure(of(queued), cancellationToken::attach);
                prepared.add(queued.runId());
            }
        } finally {
            preparing.unlock();
        }
    }

    private void lockUnlessStopped(CancellationToken cancellationToken) {
        try {
            while (!cancellationToken.isStopped()) {
                if (preparing.tryLock(MILLIS_BETWEEN_CHECKS, TimeUnit.MILLISECONDS)) {
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Failure(ErrorCode.CANCELLED, "The load was stopped.");
    }

    public void forgetAllBut(Set<Long> open) {
        contexts.keySet().retainAll(open);
        prepared.retainAll(open);
    }
}
