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
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Selecting, ordering, failing, retrying and overlapping. */
class RunsTest extends EngineSuite {

    @BeforeEach
    void twoChains() {
        sandbox.data("a.csv", "n\n1\n")
                .data("b.csv", "n\n2\n")
                .project("smelter.yaml", "params: {factor: {type: int, default: 1}}")
                .project("bronze/a.yaml", "source: {file: a.csv}\ncolumns: {n: int}")
                .project("bronze/b.yaml", "source: {file: b.csv}\ncolumns: {n: int}")
                .project("silver/a.sql", "select n * @factor as n from bronze.a")
                .project("silver/b.sql", "select n from bronze.b")
                .project("gold/both.sql", "select a.n + b.n as n from silver.a a, silver.b b");
    }

    private static List<String> outcomes(Run run) {
        return run.steps().stream()
                .map(step -> step.table() + " " + step.status())
                .toList();
    }

    private List<String> planned(String select, boolean upstream, boolean downstream) {
        return sandbox
                .smelter()
                .runs()
                .plan(RunRequest.EVERYTHING
                        .with()
                        .select(List.of(select))
                        .upstream(upstream)
                        .downstream(downstream)
                        .build())
                .steps()
                .stream()
                .map(step -> step.table() + ": " + step.reason())
                .toList();
    }

    @Test
    void thePlanSaysWhatRunsAndWhy() {
        assertThat(planned("Silver", false, false)).containsExactly("silver.a: selected", "silver.b: selected");
        assertThat(planned("*.a", false, false)).containsExactly("bronze.a: selected", "silver.a: selected");
        assertThat(planned("silver.a", true, true))
                .containsExactly(
                        "bronze.a: upstream of silver.a", "silver.a: selected", "gold.both: downstream of silver.a");
        assertThatThrownBy(() -> planned("both", false, false)).hasMessageContaining("Did you mean 'gold.both'?");
    }

    @Test
    void aFailureSkipsOnlyItsDependentsAndARetryDoesOnlyTheRest() {
        Run failed = sandbox.data("a.csv", "n\none\n").run(RunRequest.EVERYTHING.withParams(Map.of("factor", "10")));

        assertThat(failed.status()).isEqualTo(Status.FAILED);
        assertThat(outcomes(failed))
                .containsExactly(
                        "bronze.a failed",
                        "bronze.b succeeded",
                        "silver.a skipped",
                        "silver.b succeeded",
                        "gold.both skipped");
        assertThat(step(failed, "silver.a").error()).isEqualTo("It needs bronze.a, which failed.");

        sandbox.data("a.csv", "n\n5\n");
        Run retried = sandbox.await(sandbox.smelter().runs().retry(failed.id(), false, null, null));

        assertThat(outcomes(retried))
                .containsExactly("bronze.a succeeded", "silver.a succeeded", "gold.both succeeded");
        assertThat(retried.retryOf()).isEqualTo(failed.id());
        assertThat(sandbox.value("select n from gold.both")).isEqualTo("52");
        assertThatThrownBy(() -> sandbox.smelter().runs().retry(retried.id(), false, null, null))
                .hasMessageContaining("nothing to retry");
    }

    @Test
    void theControlTablesHoldWhatTheApiSays() {
        Run run = sandbox.load();
        sandbox.stop();

        assertThat(sandbox.smelter().runs().get(run.id())).isEqualTo(run);
        assertThat(sandbox.value("select status, triggered_by from etl.runs")).isEqualTo("succeeded|api");
        assertThat(
                        sandbox.value(
                                "select count(*), sum(rows_inserted), count(duration_ms) from etl.steps where status = 'succeeded'"))
                .isEqualTo("5|5|5");
        assertThat(sandbox.smelter().tables().get("gold.both").rowCount()).isEqualTo(1);
    }

    @Test
    void overlappingRunsQueuePerTableInTheOrderThatTheyCame() {
        List<Run> runs = IntStream.rangeClosed(1, 6)
                .mapToObj(factor -> sandbox.smelter()
                        .runs()
                        .start(RunRequest.EVERYTHING.withParams(Map.of("factor", "" + factor)), Origin.api(null)))
                .toList()
                .stream()
                .map(sandbox::await)
                .toList();

        assertThat(runs).map(Run::status).containsOnly(Status.SUCCEEDED);
        assertThat(sandbox.value("select n from gold.both")).isEqualTo("8");
        for (int i = 1; i < runs.size(); i++) {
            for (Step step : runs.get(i).steps()) {
                assertThat(step.startedAt())
                        .isAfterOrEqualTo(step(runs.get(i - 1), step.table()).finishedAt());
            }
            assertThat(step(runs.get(i), "silver.a").startedAt())
                    .isAfterOrEqualTo(step(runs.get(i - 1), "gold.both").finishedAt());
        }
    }

    @Test
    void anEditReachesTheNextRunAndNotOneThatIsQueued() {
        Runs runs = sandbox.smelter().runs();
        runs.start(RunRequest.EVERYTHING, Origin.api(null));
        Run queued = runs.start(RunRequest.EVERYTHING, Origin.api(null));
        sandbox.project("gold/both.sql", "select 99 as n");
        runs.plan(RunRequest.EVERYTHING);

        sandbox.await(queued);
        assertThat(sandbox.value("select n from gold.both")).isEqualTo("3");
        sandbox.load("gold");
        assertThat(sandbox.value("select n from gold.both")).isEqualTo("99");
    }

    @Test
    void independentTablesGoOnBesideASlowOneWhichAStopRollsBackAndARestartTakesUp() {

        sandbox.execute("create table gate (size bigint)", "insert into gate values (1000000000000)")
                .project(
                        "bronze/_slow.sql",
                        engine.has(Feature.SERVER)
                                ? "select count(*) as n from gate where size = 0"
                                : "select count(*) as n from gate, range(gate.size) r where hash(r.range) = 1");
        // DuckDB's query is endless; a server's waits for this lock.
        Session gatekeeper = sandbox.observer().privateSession().begin();
        gatekeeper.execute(engine.has(Feature.SERVER) ? "truncate table gate" : "select 1");
        long id = sandbox.smelter()
                .runs()
                .start(RunRequest.EVERYTHING, Origin.api(null))
                .id();
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> step(sandbox.smelter().runs().get(id), "gold.both")
                        .status()
                        .isSuccess());
        assertThat(step(sandbox.smelter().runs().get(id), "bronze._slow").status())
                .isEqualTo(Status.RUNNING);

        sandbox.smelter().close();
        gatekeeper.close();
        sandbox.stop();
        assertThat(sandbox.value("select status from etl.steps where table_name = 'bronze._slow'"))
                .isEqualTo("queued");
        sandbox.execute("delete from gate").stop();

        assertThat(sandbox.await(sandbox.smelter().runs().get(id)).status()).isEqualTo(Status.SUCCEEDED);
        assertThat(sandbox.value("select n from bronze._slow")).isEqualTo("0");
    }

    @Test
    void aRunThatWaitedForItsServiceDoesNotUndoALaterOne() {
        long older = sandbox.load().id();
        sandbox.stop();
        sandbox.execute(
                        "update etl.runs set status = 'running'",
                        "update etl.steps set status = 'queued' where table_name = 'gold.both'")
                .stop();
        sandbox.project("gold/both.sql", "select 99 as n");
        try (Smelter command = Smelter.forCommand(sandbox.options(), RunRequest.EVERYTHING)) {
            command.runs()
                    .whenFinished(command.runs()
                            .start(RunRequest.EVERYTHING, Origin.command())
                            .id())
                    .join();
        }

        assertThat(sandbox.await(sandbox.smelter().runs().get(older)).error())
                .contains("Run " + (older + 1) + " has loaded this table");
        assertThat(sandbox.value("select n from gold.both")).isEqualTo("99");
    }

    @Test
    void anEmptyLayerIsARunOfNothing() {
        sandbox.project("smelter.yaml", "layers: [bronze, platinum]");

        assertThat(sandbox.load("platinum").steps()).isEmpty();
    }

    @Test
    void controlTablesOfANewerReleaseAreLeftAlone() {
        sandbox.load("bronze.a");
        sandbox.execute("update etl.migrations set version = 999 where version = 1")
                .stop();

        assertThatThrownBy(sandbox::smelter).hasMessageContaining("newer Smelter");
    }
}
