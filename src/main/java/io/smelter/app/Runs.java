package io.smelter.app;

import io.smelter.control.Run;
import io.smelter.control.RunHistory;
import io.smelter.control.RunRequest;
import io.smelter.control.RunSummary;
import io.smelter.control.Step;
import io.smelter.load.Ledger;
import io.smelter.project.Project;
import io.smelter.run.Explanation;
import io.smelter.run.Plan;
import io.smelter.run.Projects;
import io.smelter.run.RequestException;
import io.smelter.run.Runner;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Starting runs and looking them up. */
public final class Runs {
    private final Warehouse warehouse;
    private final Projects projects;
    private final Runner runner;
    private final Clock clock;

    Runs(Warehouse warehouse, Projects projects, Runner runner, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.runner = runner;
        this.clock = clock;
    }

    public Explanation plan(RunRequest request) {
        Plan plan = Plan.of(projects.current(), request, clock.instant());
        return warehouse.read(session -> plan.explain(new Ledger(session)));
    }

    /**
     * Queues a run, and returns it as it then stands.
     *
     * @param trigger what started it: {@code cli} or {@code api}
     */
    public Run start(RunRequest request, String trigger) {
        return get(runner.submit(Plan.of(projects.current(), request, clock.instant()), trigger, null));
    }

    /** Queues a run of what did not succeed, with the same options and params and with the project as it is now. */
    public Run retry(long id) {
        Run earlier = get(id);
        if (!earlier.status().isFinished()) {
            throw new RequestException(
                    RequestException.Kind.CONFLICT,
                    "Run " + id + " is still " + earlier.status() + ". Wait until it ends.");
        }
        if (earlier.trigger().equals(Pushes.TRIGGER)
                && !earlier.step(earlier.request().select().get(0))
                        .orElseThrow()
                        .status()
                        .isSuccess()) {
            throw new RequestException(
                    RequestException.Kind.CONFLICT,
                    "Run " + id + " was a push, whose body is not kept. Push it again.");
        }
        Project project = projects.current();
        List<String> left = earlier.steps().stream()
                .filter(step ->
                        !step.status().isSuccess() && project.find(step.table()).isPresent())
                .map(Step::table)
                .toList();
        if (left.isEmpty()) {
            throw new RequestException(
                    RequestException.Kind.CONFLICT, "Run " + id + " left nothing to retry. Start a new run.");
        }
        Map<String, String> params = new TreeMap<>(earlier.request().params());
        params.keySet().removeIf(name -> project.settings().param(name).isEmpty());
        RunRequest.Builder again = earlier.request().only(left).with().params(params);
        again.rebuild(
                earlier.request().rebuild().stream().filter(left::contains).toList());
        if (left.stream()
                .flatMap(name -> project.find(name).stream())
                .noneMatch(table -> table.extract().canBackfill())) {
            again.range(null, null);
        }
        Plan plan = Plan.of(project, again.build(), clock.instant());
        return get(runner.submit(plan, "retry", id));
    }

    public Run get(long id) {
        return warehouse
                .read(session -> new RunHistory(session, clock.instant()).find(id))
                .orElseThrow(() -> RequestException.notFound("There is no run " + id + "."));
    }

    /** Completes when the run has ended, on whichever replica. Its dependents should not block. */
    public CompletableFuture<Void> whenFinished(long id) {
        CompletableFuture<Void> finished = runner.whenFinished(id);
        return get(id).status().isFinished() ? CompletableFuture.completedFuture(null) : finished;
    }

    /** Newest first. The page's cursor is the {@code before} of the next. */
    public Page<RunSummary> list(RunHistory.Filter filter, int limit) {
        return Page.of(
                warehouse.read(session -> new RunHistory(session, clock.instant()).list(filter, limit + 1)),
                limit,
                RunSummary::id);
    }
}
