package io.smelter.metrics;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetricsTest extends EngineSuite {
    private static final String GOOD = "id,at\n1,2020-01-01 00:00\n2,2020-01-02 00:00\n";
    private static final String BAD = GOOD + "three,2020-01-03 00:00\n";
    private static final String LAST_SUCCESS = "smelter_table_last_success_timestamp_seconds{table=\"bronze.o\"}";
    private static final String FAILING = "smelter_table_failing{table=\"bronze.o\"}";

    private Metrics metrics;

    @BeforeEach
    void start() {
        sandbox.project("bronze/o.yaml", """
                        source: {file: o.csv}
                        extract: {cursor: at}
                        write: merge
                        key: [id]
                        columns: {id: int, at: timestamp}
                        """)
                .project("silver/o.sql", "select id from bronze.o")
                .data("o.csv", GOOD);
        metrics = new Metrics(sandbox.smelter());
    }

    private Map<String, Double> scrape() {
        return scrape(true);
    }

    private Map<String, Double> scrape(boolean warehouseIsUp) {
        return metrics.scrape(warehouseIsUp, Runnable::run)
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.split(" (?=\\S+$)"))
                .collect(toMap(sample -> sample[0], sample -> Double.valueOf(sample[1])));
    }

    private static String series(String name, String outcome, String table) {
        return "smelter_%s_total{outcome=\"%s\",table=\"%s\"}".formatted(name, outcome, table);
    }

    private static double endOf(Run run) {
        return step(run, "bronze.o").finishedAt().toEpochMilli() / 1000.0;
    }

    @Test
    void countersStartAtZeroAndCountWhatWasKept() {
        String failedRuns = "smelter_runs_total{outcome=\"failed\",trigger=\"api\"}";
        assertThat(scrape())
                .containsEntry(failedRuns, 0.0)
                .containsEntry(series("steps", "failed", "bronze.o"), 0.0)
                .containsEntry(series("rows", "rejected", "bronze.o"), 0.0)
                .doesNotContainKey(LAST_SUCCESS);

        sandbox.load(RunRequest.EVERYTHING
                .only(List.of("bronze.o"))
                .with()
                .dryRun(true)
                .build());
        sandbox.load();
        sandbox.data("o.csv", BAD + "4,2020-01-04 00:00\n").failure();

        // A run can be seen to have ended a moment before it is counted.
        await().untilAsserted(() -> assertThat(scrape())
                .containsEntry(failedRuns, 1.0)
                .containsEntry(series("steps", "succeeded", "bronze.o"), 1.0)
                .containsEntry(series("steps", "failed", "bronze.o"), 1.0)
                .containsEntry(series("steps", "skipped", "silver.o"), 1.0)
                .containsEntry(series("rows", "inserted", "bronze.o"), 2.0)
                .containsEntry(series("rows", "rejected", "bronze.o"), 1.0)
                .containsEntry("smelter_step_duration_seconds_count{table=\"bronze.o\"}", 1.0));
    }

    @Test
    void howATableStandsSurvivesARestartAndAnOutage() {
        Run good = sandbox.load();
        sandbox.data("o.csv", BAD).failure();
        sandbox.data("o.csv", GOOD)
                .load(RunRequest.EVERYTHING.with().dryRun(true).build());

        sandbox.stop();
        metrics = new Metrics(sandbox.smelter());

        double lag = (double) Duration.between(Instant.parse("2020-01-02T00:00:00Z"), Instant.now())
                .toSeconds();
        assertThat(scrape())
                .containsEntry(LAST_SUCCESS, endOf(good))
                .containsEntry(FAILING, 1.0)
                .hasEntrySatisfying(
                        "smelter_table_watermark_lag_seconds{table=\"bronze.o\"}",
                        seconds -> assertThat(seconds).isCloseTo(lag, within(600.0)));
        sandbox.load();
        Run passedOver =
                sandbox.load(RunRequest.EVERYTHING.with().onlyChanged(true).build());
        assertThat(scrape()).containsEntry(LAST_SUCCESS, endOf(passedOver)).containsEntry(FAILING, 0.0);

        sandbox.stop();
        assertThat(scrape(false))
                .containsEntry("smelter_warehouse_up", 0.0)
                .containsEntry(LAST_SUCCESS, endOf(passedOver));
    }

    @Test
    void otherRunsDoNotMakeAPushedTableLookFresh() {
        String lastPush = LAST_SUCCESS.replace("bronze.o", "bronze.pushed");
        sandbox.project("bronze/pushed.yaml", "source: push\nwrite: append\ncolumns: {id: int}")
                .load("bronze.pushed");
        Double created = scrape().get(lastPush);

        sandbox.load("bronze.pushed");

        assertThat(scrape().get(lastPush)).isNotNull().isEqualTo(created);
    }

    @Test
    void seriesFollowTheProjectsLastValidState() {
        assertThat(scrape()).containsEntry("smelter_project_valid", 1.0);

        sandbox.project("bronze/broken.yaml", "sauce: x");
        assertThat(scrape()).containsEntry("smelter_project_valid", 0.0).containsKey(FAILING);

        sandbox.delete("project/bronze/broken.yaml").delete("project/silver/o.sql");
        assertThat(scrape().keySet()).contains(FAILING).noneMatch(series -> series.contains("silver.o"));
    }

    @Test
    void everyMetricThatIsNamedElsewhereExists() throws IOException {
        sandbox.load();
        List<String> served = scrape().keySet().stream()
                .map(series -> series.replaceFirst("\\{.*", ""))
                .toList();

        for (String file :
                List.of("helm/smelter/files/alerts.yaml", "helm/smelter/files/dashboard.json", "docs/monitoring.md")) {
            assertThat(Pattern.compile("\\b(smelter|jvm|process)_\\w+")
                            .matcher(Files.readString(Path.of(file)))
                            .results()
                            .map(MatchResult::group)
                            .distinct())
                    .as(file)
                    .isNotEmpty()
                    .isSubsetOf(served);
        }
    }

    @Test
    void aScriptThatACrashInterruptedIsFailing() {
        Run run = sandbox.project("gold/post.sql", "/*---\nwrite: script\n---*/ select 1")
                .load();
        sandbox.stop();
        sandbox.execute(
                        "update etl.steps set status = 'running', finished_at = null where table_name = 'gold.post'",
                        "update etl.runs set status = 'running', finished_at = null")
                .stop();

        metrics = new Metrics(sandbox.smelter());

        assertThat(sandbox.await(run).error()).contains("The script was interrupted");
        assertThat(scrape()).containsEntry("smelter_table_failing{table=\"gold.post\"}", 1.0);
    }

    @Test
    void anOlderRunThatFailsAfterALaterOneSucceededIsNoAlarm() {
        sandbox.load();
        sandbox.load();
        sandbox.execute("update etl.steps set status = 'failed', finished_at = '2999-01-01' where run_id = 1");

        assertThat(scrape()).containsEntry(FAILING, 0.0);
    }

    @Test
    void aBackfillSaysNothingOfTheRegularLoadButItsDownstreamTablesCount() {
        RunRequest backfill =
                RunRequest.EVERYTHING.with().range("2020-01-01", null).build();
        Run regular = sandbox.project("smelter.yaml", "params: {from: text}")
                .load(RunRequest.EVERYTHING.withParams(Map.of("from", "no backfill")));
        sandbox.project("smelter.yaml", "").data("o.csv", BAD);
        assertThat(sandbox.run(backfill).status()).isEqualTo(Status.FAILED);
        assertThat(scrape()).containsEntry(FAILING, 0.0);

        sandbox.failure();
        Run backfilled = sandbox.data("o.csv", GOOD).load(backfill);

        assertThat(scrape())
                .containsEntry(FAILING, 1.0)
                .containsEntry(LAST_SUCCESS, endOf(regular))
                .containsEntry(
                        LAST_SUCCESS.replace("bronze", "silver"),
                        step(backfilled, "silver.o").finishedAt().toEpochMilli() / 1000.0);
    }
}
