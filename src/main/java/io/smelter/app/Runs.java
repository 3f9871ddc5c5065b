package io.smelter.app;

import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.RunHistory;
import io.smelter.control.history.RunSummary;
import io.smelter.control.history.Step;
import io.smelter.control.queue.IdempotencyKeys;
import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.project.graph.Project;
import io.smelter.run.Runner;
import io.smelter.run.plan.Explanation;
import io.smelter.run.plan.Plan;
import io.smelter.run.plan.Projects;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Plans, starts, cancels, retries and reads runs. */
public final class Runs {
    private static final int LONGEST_KEY = 255;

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
        return warehouse.read(session -> plan.explain(TableStateBuffer.ofAllTables(session), clock.instant()));
    }

    /** Queues a run, and returns its current state. */
    public Run start(RunRequest request, Origin origin) {
        return start(request, origin, null);
    }

    /** Queues a run, unless one was started with this Idempotency-Key already, and returns its current state. */
    public Run start(RunRequest request, Origin origin, @Nullable String key) {
        return get(runner.submit(
                () -> Plan.of(projects.current(), request, clock.instant()), origin, keyOf(key, request)));
    }

    private static Optional<IdempotencyKeys.Key> keyOf(@Nullable String key, Object request) {
        return checkedKey(key).map(text -> IdempotencyKeys.Key.ofRun(text, request));
    }

    static Optional<String> checkedKey(@Nullable String key) {
        if (key != null && (key.isBlank() || key.length() > LONGEST_KEY)) {
            throw RequestException.invalid("An Idempotency-Key has 1 to " + LONGEST_KEY + " characters.");
        }
        return Optional.ofNullable(key);
    }

    /** Asks for the run to stop, and returns its current state. A second request changes nothing. */
    public Run cancel(long id, @Nullable String caller) {
        Status status = get(id).status();
        if (status.isFinished() && status != Status.CANCELLED) {
            throw new RequestException(ErrorCode.CONFLICT, "Run " + id + " has " + status + " already.");
        }
        runner.cancel(id, caller);
        return get(id);
    }

    /**
     * Queues a run of what did not succeed, with the same options and params and with the project as it is now.
     *
     * @param force whether to force it even if the earlier run was not
     */
    public Run retry(long id, boolean force, @Nullable String caller, @Nullable String key) {
        return get(runner.submit(() -> planRetry(id, force), Origin.retry(id, caller), keyOf(key, List.of(id, force))));
    }

    private Plan planRetry(long id, boolean force) {
        Run earlier = get(id);
        if (!earlier.status().isFinished()) {
            throw new RequestException(
                    ErrorCode.CONFLICT, "Run " + id + " is still " + earlier.status() + ". Wait until it ends.");
        }
        if (earlier.trigger().equals(Origin.PUSH)
                && !earlier.step(earlier.request().select().get(0))
                        .orElseThrow()
                        .status()
                        .isSuccess()) {
            throw new RequestException(
                    ErrorCode.CONFLICT, "Run " + id + " was a push, whose body is not kept. Push it again.");
        }
        Project project = projects.current();
        RunRequest request = earlier.request()
                .with()
                .force(force || earlier.request().force())
                .build();
        if (earlier.steps().isEmpty() && earlier.status() == Status.FAILED) {
            return Plan.of(project, request, clock.instant());
        }
        List<String> left = earlier.steps().stream()
                .filter(step ->
                        !step.status().isSuccess() && project.find(step.table()).isPresent())
                .map(Step::table)
                .toList();
        if (left.isEmpty()) {
            throw new RequestException(ErrorCode.CONFLICT, "Run " + id + " left nothing to retry. Start a new run.");
        }
        Map<String, String> params = new TreeMap<>(request.params());
        params.keySet().removeIf(name -> project.settings().param(name).isEmpty());
        RunRequest.Builder again = request.only(left).with().params(params);
        again.rebuild(request.rebuild().stream().filter(left::contains).toList());
        if (left.stream()
                .flatMap(name -> project.find(name).stream())
                .noneMatch(table -> table.extract().canBackfill())) {
            again.range(null, null);
        }
        return Plan.of(project, again.build(), clock.instant());
    }

    public Run get(long id) {
        return warehouse
                .read(session -> new RunHistory(session, clock.instant()).find(id))
                .orElseThrow(() -> RequestException.notFound("There is no run " + id + "."));
    }

    /** Gives a future that completes when the run has ended, on whichever replica. Its callbacks must not block. */
    public CompletableFuture<Void> whenFinished(long id) {
        CompletableFuture<Void> finished = runner.whenFinished(id);
        return warehouse.read(session -> new RunHistory(session, clock.instant()).isFinished(id))
                ? CompletableFuture.completedFuture(null)
                : finished;
    }

    /** Lists runs, newest first. The page's cursor is the {@code before} of the next page. */
    public Page<RunSummary> list(RunHistory.Filter filter, int limit) {
        return Page.of(
                warehouse.read(session -> new RunHistory(session, clock.instant()).list(filter, limit + 1)),
                limit,
                RunSummary::id);
    }
}
