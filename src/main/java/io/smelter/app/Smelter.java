package io.smelter.app;

import io.smelter.control.RunRequest;
import io.smelter.control.maintenance.Migrations;
import io.smelter.control.maintenance.StoredSecrets;
import io.smelter.control.queue.ScheduleStates;
import io.smelter.project.Schedule;
import io.smelter.project.graph.Project;
import io.smelter.run.Runner;
import io.smelter.run.dispatch.Workload;
import io.smelter.run.plan.Plan;
import io.smelter.run.plan.Projects;
import io.smelter.run.report.RunListener;
import io.smelter.run.worker.RunnerOptions;
import io.smelter.source.spool.Spool;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.duckdb.DuckDbCopy;
import io.smelter.warehouse.engine.Engines;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The application, wired by constructors. The command line and the HTTP service both call it.
 *
 * <p>Its methods throw {@link ProjectException} for an invalid project, {@link RequestException} for a request that
 * cannot be met, and {@link Failure} when the warehouse does not answer.
 */
public final class Smelter implements AutoCloseable {
    private final Warehouse warehouse;
    private final Clock clock;
    private final Spool spool;
    private final Projects projects;
    private final Runner runner;
    private final boolean firesSchedules;
    private final Runs runs;
    private final Tables tables;
    private final Pushes pushes;
    private final Exports exports;
    private final TableWatermarks watermarks;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Smelter(Warehouse warehouse, Projects projects, RunnerOptions options, int maxPushMebibytes, Clock clock) {
        this.warehouse = warehouse;
        this.clock = clock;
        this.spool = options.spool();
        this.projects = projects;
        this.runner = new Runner(warehouse, projects, options, clock);
        this.firesSchedules = options.firesSchedules();
        this.runs = new Runs(warehouse, projects, runner, clock);
        this.tables = new Tables(warehouse, projects, clock);
        this.pushes = new Pushes(projects, runner, runs, spool, maxPushMebibytes, clock);
        this.exports = new Exports(warehouse, projects, tables, spool);
        this.watermarks = new TableWatermarks(warehouse, projects, runner, clock);
    }

    /** Opens Smelter as a service, which also works on the runs that other services queued or left. */
    public static Smelter forService(Options options) {
        Projects projects = options.projects();
        projects.current();
        return open(options, projects, true);
    }

    /** Opens Smelter for one run from the command line. It plans first, so that a bad request leaves the warehouse unopened. */
    public static Smelter forCommand(Options options, RunRequest request) {
        Projects projects = options.projects();
        Plan.of(projects.current(), request, options.clock().instant());
        return open(options, projects, false);
    }

    private static Smelter open(Options options, Projects projects, boolean isService) {
        Spool spool = Spool.open();
        Warehouse warehouse = null;
        try {
            RunnerOptions runner = options.runner(isService, spool);
            warehouse = Engines.open(options.warehouse(), options.engine(spool));
            if (migrate(warehouse, options.clock())) {
                if (options.warehouse() instanceof Address.DuckDb file) {
                    warehouse.close();
                    DuckDbCopy.eraseDeletedRows(file, options.engine(spool));
                    warehouse = Engines.open(file, options.engine(spool));
                }
                warehouse.write(session -> new StoredSecrets(session).erased());
            }
            return new Smelter(
                    warehouse, projects, runner, options.configuration().maxPushMb(), options.clock());
        } catch (RuntimeException e) {
            Optional.ofNullable(warehouse).ifPresent(Warehouse::close);
            spool.close();
            throw e;
        }
    }

    /** Applies the migrations, and says whether they removed secrets whose bytes may still be in the storage. */
    private static boolean migrate(Warehouse warehouse, Clock clock) {
        return warehouse.transaction(session -> {
            warehouse.allowLong(session);
            // Another replica may be migrating.
            session.allowLockWaits();
            Migrations.apply(session, clock.instant());
            return new StoredSecrets(session).needErasing();
        });
    }

    public Clock clock() {
        return clock;
    }

    /** Reads the project as it is in its folder now. */
    public Project project() {
        return projects.current();
    }

    public Runs runs() {
        return runs;
    }

    /** Lists the schedules of the last valid version of the project, which are those that the service fires. */
    public List<ScheduleView> schedules() {
        List<Schedule> schedules = projects.currentOrLastValid().settings().schedules();
        return warehouse.read(session -> schedules.stream()
                .map(schedule ->
                        ScheduleView.of(schedule, firesSchedules, new ScheduleStates(session), clock.instant()))
                .toList());
    }

    public void listen(RunListener listener) {
        runner.listen(listener);
    }

    public Workload workload() {
        return runner.workload();
    }

    /** Stops working on runs. They can still be read until {@link #close}. */
    public void drain() {
        runner.close();
    }

    public boolean isStopping() {
        return runner.isStopping();
    }

    public TableWatermarks watermarks() {
        return watermarks;
    }

    /** Makes a reader of the tables' health. Callers should keep it, because it then reads only what is new. */
    public HealthReader newHealthReader() {
        return new HealthReader(warehouse);
    }

    public Pushes pushes() {
        return pushes;
    }

    public Exports exports() {
        return exports;
    }

    public Tables tables() {
        return tables;
    }

    /**
     * Checks that the warehouse answers.
     *
     * @throws Failure if it does not
     */
    public void ping() {
        warehouse.ping();
    }

    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try (spool;
                warehouse) {
            runner.close();
        }
    }
}
