package io.smelter.run;

import io.smelter.control.Delivery;
import io.smelter.control.RunQueue;
import io.smelter.load.LoadContext;
import io.smelter.load.Preparation;
import io.smelter.project.Project;
import io.smelter.source.SqlBinder;
import io.smelter.source.read.Sources;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Gives a worker the project and params that a run was queued with, with the warehouse prepared for them. */
final class RunContexts {
    private final Warehouse warehouse;
    private final RunProjects projects;
    private final Runner.Options options;
    private final Clock clock;
    private final Map<Long, LoadContext> contexts = new ConcurrentHashMap<>();
    private final Set<Long> prepared = ConcurrentHashMap.newKeySet();

    RunContexts(Warehouse warehouse, RunProjects projects, Runner.Options options, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.options = options;
        this.clock = clock;
    }

    LoadContext of(RunQueue.Order order) {
        return contexts.computeIfAbsent(order.runId(), id -> {
            Project project =
                    projects.claimed(id).orElseThrow(() -> new Failure("Another worker has taken over this step."));
            SqlBinder binder =
                    SqlBinder.of(project, warehouse.dialect(), order.request().params());
            return new LoadContext(
                    warehouse,
                    new Sources(options.dataFolder(), options.spool(), binder, pushed(order, project)),
                    order.request(),
                    clock);
        });
    }

    private Map<TableName, Sources.Body> pushed(RunQueue.Order order, Project project) {
        Delivery delivery = order.delivery();
        return delivery == null
                ? Map.of()
                : Map.of(
                        project.find(order.request().select().get(0))
                                .orElseThrow()
                                .name(),
                        new Sources.Body(options.spool().folder().resolve(delivery.file()), delivery.format()));
    }

    /** Once for each run, by whichever worker comes first; the others wait. */
    synchronized void prepare(RunQueue.Order order, Consumer<Session> onSession) {
        if (!prepared.contains(order.runId())) {
            Preparation.ensure(of(order), onSession);
            prepared.add(order.runId());
        }
    }

    void forgetAllBut(Set<Long> open) {
        contexts.keySet().retainAll(open);
        prepared.retainAll(open);
    }
}
