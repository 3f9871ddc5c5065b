package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.Runs;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.WebServer;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cancelling, time-outs, and a service that is told to stop. */
class StoppingTest extends EngineSuite {
    private static final String ENDLESS_IF_OPEN =
            "select count(*) as n from gate a, gate b, gate c, gate d, gate e, gate f"
                    + " where a.n + b.n + c.n + d.n + e.n + f.n = 7";

    private Session gatekeeper;

    @BeforeEach
    void project() {
        sandbox.execute("create table gate (n int)")
                .project("bronze/quick.sql", "select 1 as n")
                .project("silver/slow.sql", "/*---\ndepends_on: [bronze.quick]\n---*/\n" + ENDLESS_IF_OPEN)
                .project("gold/after.sql", "select n from silver.slow");
    }

    /** DuckDB's query has too much to do, and SQL Server's waits for a lock. */
    private void makeEndless() {
        if (engine.has(Feature.EMBEDDED)) {
            sandbox.execute("insert into gate select range from range(500)");
        } else {
            gatekeeper = sandbox.observer().privateSession().begin();
            gatekeeper.execute("truncate table gate");
        }
    }

    @AfterEach
    void openGate() {
        Optional.ofNullable(gatekeeper).ifPresent(Session::close);
    }

    private Run startUntilRunning(String table) {
        Runs runs = sandbox.smelter().runs();
        Run run = runs.start(RunRequest.EVERYTHING, Origin.api("ci"));
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> {
            Step step = step(runs.get(run.id()), table);
            return step.status() == Status.RUNNING && step.durationMs() > 500;
        });
        return run;
    }

    @Test
    void aCancelStopsTheStatementKeepsTheOldRowsAndEndsQueuedRunsAtOnce() {
        sandbox.load();
        makeEndless();
        Runs runs = sandbox.smelter().runs();
        Run running = startUntilRunning("silver.slow");
        Run queued = runs.start(RunRequest.EVERYTHING.only(List.of("gold")), Origin.api(null));

        assertThat(runs.cancel(queued.id(), null).status()).isEqualTo(Status.CANCELLED);
        runs.cancel(running.id(), "ops");
        Run ended = sandbox.await(running);

        assertThat(ended.status()).isEqualTo(Status.CANCELLED);
        assertThat(ended.startedBy()).isEqualTo("ci");
        assertThat(ended.error()).isEqualTo("silver.slow: The run was cancelled by ops.");
        assertThat(ended.steps())
                .map(Step::status)
                .containsExactly(Status.SUCCEEDED, Status.CANCELLED, Status.CANCELLED);
        openGate();
        assertThat(sandbox.value("select n from silver.slow")).isEqualTo("0");
        assertThat(runs.cancel(running.id(), "other")).isEqualTo(ended);

        sandbox.execute("delete from gate");
        Run retried = sandbox.await(runs.retry(running.id(), false, null, null));
        assertThat(retried.steps()).map(Step::status).containsExactly(Status.SUCCEEDED, Status.SUCCEEDED);
        assertThatThrownBy(() -> runs.cancel(retried.id(), null)).hasMessageContaining("has succeeded already");
    }

    @Test
    void anotherReplicaCancels() {
        engine.assume(Feature.SERVER);
        makeEndless();
        Run running = startUntilRunning("silver.slow");
        try (Smelter other = Smelter.forService(sandbox.options())) {
            other.runs().cancel(running.id(), null);
            assertThat(sandbox.await(running).status()).isEqualTo(Status.CANCELLED);
        }
    }

    @Test
    void aTimeoutFailsItsOwnTableOfAGroupAndIsNotRetried() {
        makeEndless();
        sandbox.project("smelter.yaml", "groups: {both: [bronze.quick, silver.slow]}")
                .project(
                        "silver/slow.sql", "/*---\ntimeout: 1s\ndepends_on: [bronze.quick]\n---*/\n" + ENDLESS_IF_OPEN);

        Run run = sandbox.run();

        assertThat(run.error()).isEqualTo("silver.slow: It was stopped at its timeout of 1 s.");
        assertThat(run.steps()).map(Step::status).containsExactly(Status.SKIPPED, Status.FAILED, Status.SKIPPED);
        assertThat(step(run, "silver.slow").warnings()).isEmpty();
    }

    @Test
    void aScriptAndAStalledDownloadAreStoppedToo() {
        makeEndless();
        try (WebServer server = new WebServer()) {
            server.answersInTurn(WebServer.Answer.csv("n\n1\n").ending(WebServer.Ending.STALLED));
            sandbox.project("bronze/web.yaml", "source: {url: '" + server.url("/") + "'}\ntimeout: 1s")
                    .project("silver/slow.sql", "/*---\nwrite: script\ntimeout: 1s\n---*/\n" + ENDLESS_IF_OPEN);

            Run run = sandbox.run("bronze.web", "silver.slow");

            assertThat(step(run, "bronze.web").error()).isEqualTo("It was stopped at its timeout of 1 s.");
            assertThat(step(run, "silver.slow").error()).contains("timeout", "part of its work");
        }
    }

    @Test
    void aRoutineThatNeverEndsCanBeCancelled() {
        makeEndless();
        Run running = sandbox.project("routines/slow.sql", ENDLESS_IF_OPEN)
                .smelter()
                .runs()
                .start(RunRequest.EVERYTHING, Origin.api(null));
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> sandbox.smelter().workload().busyWorkers() == 1);

        sandbox.smelter().runs().cancel(running.id(), null);

        assertThat(sandbox.await(running).status()).isEqualTo(Status.CANCELLED);
    }

    @Test
    void aStoppingServiceFinishesItsLoadAndStartsNoOther() {
        CountDownLatch stopping = new CountDownLatch(1);
        try (WebServer server = new WebServer()) {
            server.answers(request -> {
                Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> stopping.getCount() == 0);
                return WebServer.Answer.csv("n\n5\n");
            });
            sandbox.variable("SMELTER_DRAIN_SECONDS", "60")
                    .project("bronze/web.yaml", "source: {url: '" + server.url("/") + "'}")
                    .project("bronze/quick.sql", "select n from bronze.web");
            Run run = startUntilRunning("bronze.web");
            Smelter smelter = sandbox.smelter();

            CompletableFuture<Void> drained =
                    CompletableFuture.runAsync(smelter::drain, task -> new Thread(task).start());
            Awaitility.await().until(smelter::isStopping);
            assertThatThrownBy(() -> smelter.runs().start(RunRequest.EVERYTHING, Origin.api(null)))
                    .hasMessageContaining("stopping");
            stopping.countDown();
            drained.join();

            assertThat(smelter.runs().get(run.id()).steps())
                    .map(Step::status)
                    .containsExactly(Status.SUCCEEDED, Status.QUEUED, Status.QUEUED, Status.QUEUED);
            sandbox.stop();
            assertThat(sandbox.await(run).status()).isEqualTo(Status.SUCCEEDED);
            assertThat(server.requests()).hasSize(1);
        }
    }

    @Test
    void aFullQueueRefusesNewRunsButNotARepeatedKey() {
        makeEndless();
        Runs runs = sandbox.variable("SMELTER_MAX_QUEUE", "2").smelter().runs();
        Run first = runs.start(RunRequest.EVERYTHING, Origin.api(null), "night");
        Run second = runs.start(RunRequest.EVERYTHING, Origin.api(null));

        assertThatThrownBy(() -> runs.start(RunRequest.EVERYTHING, Origin.api(null)))
                .hasMessageContaining("SMELTER_MAX_QUEUE");
        assertThat(runs.start(RunRequest.EVERYTHING, Origin.api(null), "night").id())
                .isEqualTo(first.id());

        runs.cancel(second.id(), null);
        sandbox.await(second);
        assertThat(runs.start(RunRequest.EVERYTHING, Origin.api(null)).id()).isEqualTo(second.id() + 1);
    }
}
