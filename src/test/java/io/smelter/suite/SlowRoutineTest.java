package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What other runs can do while one run applies a routine that takes very long. */
class SlowRoutineTest extends EngineSuite {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private Session gatekeeper;

    @BeforeEach
    void aRoutineThatIsQuickAtFirst() {
        sandbox.execute("create table gate (n int)")
                .project(
                        "routines/slow.sql",
                        "select count(*) as n from gate a, gate b, gate c, gate d, gate e, gate f"
                                + " where a.n + b.n + c.n + d.n + e.n + f.n = 7")
                .project("gold/one.sql", "select 1 as n")
                .project("gold/two.sql", "select 2 as n");
    }

    @AfterEach
    void openGate() {
        Optional.ofNullable(gatekeeper).ifPresent(Session::close);
    }

    /** Has the routine applied again, and never end: on DuckDB it has too much to do, and on SQL Server it waits for a lock. */
    private Run startStuckRun() {
        sandbox.execute("delete from etl.routines");
        if (engine.has(Feature.EMBEDDED)) {
            sandbox.execute("insert into gate select range from range(500)");
        } else {
            gatekeeper = sandbox.observer().privateSession().begin();
            gatekeeper.execute("truncate table gate");
        }
        return startUntilRunning("gold.one");
    }

    private Run start(String... tables) {
        return sandbox.smelter().runs().start(RunRequest.EVERYTHING.only(List.of(tables)), Origin.api(null));
    }

    private Run startUntilRunning(String table) {
        Run run = start(table);
        await().atMost(PATIENCE).until(() -> {
            Step step = step(sandbox.smelter().runs().get(run.id()), table);
            return step.status() == Status.RUNNING && step.durationMs() > 500;
        });
        return run;
    }

    private Status status(Run run) {
        return sandbox.smelter().runs().get(run.id()).status();
    }

    @Test
    void aRunThatIsUnderWayGoesOnToItsNextTable() {
        CompletableFuture<WebServer.Answer> page = new CompletableFuture<>();
        try (WebServer server = new WebServer()) {
            server.answers(request -> page.join());
            sandbox.project("bronze/web.yaml", "source: {url: '" + server.url("/") + "'}")
                    .project("silver/next.sql", "select n from bronze.web");
            Run underWay = start("bronze.web", "silver.next");
            await().atMost(PATIENCE).until(() -> page.getNumberOfDependents() > 0);
            Run stuck = startStuckRun();

            page.complete(WebServer.Answer.csv("n\n5\n"));

            await().atMost(PATIENCE).until(() -> status(underWay) == Status.SUCCEEDED);
            assertThat(sandbox.value("select n from silver.next")).isEqualTo("5");
            assertThat(status(stuck)).isEqualTo(Status.RUNNING);
        } finally {
            page.cancel(false);
        }
    }

    @Test
    void aRunThatNeedsTheRoutineWaitsForItAndCanBeCancelled() {
        sandbox.load();
        Run stuck = startStuckRun();
        Run waiting = startUntilRunning("gold.two");

        sandbox.smelter().runs().cancel(waiting.id(), null);

        await().atMost(PATIENCE).until(() -> status(waiting) == Status.CANCELLED);
        assertThat(status(stuck)).isEqualTo(Status.RUNNING);
    }
}
