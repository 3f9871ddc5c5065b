package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.run.plan.Explanation;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on with a warehouse that the first release wrote. Its dump is DuckDB's; the README beside it says how it was made. */
class UpgradeTest {
    private static final Path RELEASED = Path.of("src/test/resources/upgrade");

    /** All but bronze.rates, whose server is gone. */
    private static final String[] TABLES = {
        "bronze.accounts",
        "bronze.customers",
        "bronze.log",
        "bronze.orders",
        "bronze.readings",
        "bronze.regions",
        "bronze.tickets",
        "silver",
        "gold"
    };

    @TempDir
    private Path folder;

    private Sandbox sandbox;

    @BeforeEach
    void restoreTheDump() throws IOException {
        sandbox = new Sandbox(TestEngine.DUCKDB, folder)
                .variable("SMELTER_MASK_KEY", "a-made-up-key-for-the-upgrade-test-only");
        try (Stream<Path> files = Files.walk(RELEASED)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = folder.resolve(RELEASED.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.write(copy, Files.readAllBytes(file));
            }
        }
        sandbox.execute(Files.readAllLines(RELEASED.resolve("warehouse.sql")).toArray(String[]::new))
                .stop();
    }

    @AfterEach
    void close() {
        sandbox.close();
    }

    private Run queuedRun() {
        return sandbox.await(sandbox.smelter().runs().get(4));
    }

    private void append(String file, String rows) throws IOException {
        sandbox.data(file, Files.readString(folder.resolve("data").resolve(file)) + rows);
    }

    @Test
    void theQueuedRunRunsAndKeepsItsIdempotencyKey() {
        Run run = queuedRun();

        assertThat(run.status()).as(run.error()).isEqualTo(Status.SUCCEEDED);
        assertThat(sandbox.rows("select event from bronze.log order by _file"))
                .containsExactly("opened", "closed", "queued");
        RunRequest again = RunRequest.EVERYTHING.only(List.of("bronze.log", "bronze.accounts"));
        assertThat(sandbox.smelter()
                        .runs()
                        .start(again, Origin.api(null), "before-the-upgrade")
                        .id())
                .isEqualTo(4);
    }

    @Test
    void theQueuedRunRunsAfterItsPasswordsWereMovedIntoVariables() {
        sandbox.variable("LEDGER_PASSWORD", "rotated")
                .project(
                        "smelter.yaml",
                        "connections: {ledger: {url: 'jdbc:sqlite::memory:', password: '${LEDGER_PASSWORD}'}}");

        Run run = queuedRun();

        assertThat(run.status()).as(run.error()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void everyCursorGoesOnFromItsWatermark() {
        queuedRun();

        assertThat(sandbox.smelter().runs().plan(RunRequest.EVERYTHING).steps())
                .filteredOn(step -> step.watermark() != null)
                .allSatisfy(step -> assertThat(step.reads()).as(step.table()).startsWith("from the watermark"))
                .extracting(Explanation.PlannedStep::table)
                .containsExactlyInAnyOrder(
                        "bronze.accounts",
                        "bronze.orders",
                        "bronze.rates",
                        "bronze.readings",
                        "bronze.tickets",
                        "silver.orders",
                        "gold.fact_orders");
    }

    @Test
    void withNothingNewNoIncrementalTableChanges() {
        queuedRun();
        String stamps = Stream.of(
                        "bronze.accounts",
                        "bronze.log",
                        "bronze.orders",
                        "bronze.tickets",
                        "silver.orders",
                        "gold.dim_customers",
                        "gold.fact_orders")
                .map(table -> "select '" + table + "', count(*), sum(_load_id) from " + table)
                .reduce((one, other) -> one + " union all " + other)
                .orElseThrow();
        List<String> before = sandbox.rows(stamps);

        Run run = sandbox.load(TABLES);

        assertThat(sandbox.rows(stamps)).containsExactlyInAnyOrderElementsOf(before);
        assertThat(run.steps()).flatExtracting(Step::warnings).noneMatch(warning -> warning.contains("definition"));
        assertThat(run.step("bronze.log").orElseThrow().rows().read()).isZero();
        assertThat(sandbox.rows("select value from etl.rejects where run_id = 2"))
                .containsExactly("many");
    }

    @Test
    void newRowsJoinTheOldOnesInEveryWriteMode() throws IOException {
        queuedRun();
        sandbox.data(
                        "customers.csv",
                        Files.readString(folder.resolve("data/customers.csv")).replace("Bonn", "Lyon"))
                .data("log/4.csv", "event\nupgraded\n");
        append("orders.csv", "5,2,50,2024-01-04\n");
        append("readings.csv", "2024-01-03,7\n");
        append("regions.csv", "east\n");
        append("tickets.csv", "6,upgrade\n");
        String hashes = "select id, card, email from bronze.customers order by id";
        List<String> masked = sandbox.rows(hashes);

        sandbox.load(TABLES);

        assertThat(sandbox.rows(hashes)).isEqualTo(masked);
        assertThat(sandbox.rows("select region from bronze.regions"))
                .containsExactlyInAnyOrder("north", "south", "east");
        assertThat(sandbox.rows("select event from bronze.log order by _file"))
                .containsExactly("opened", "closed", "queued", "upgraded");
        assertThat(sandbox.rows("select level from bronze.readings order by taken_on"))
                .containsExactly("5", "6", "7");
        // Tickets 3 and 4 were skipped by hand, and stay skipped.
        assertThat(sandbox.rows("select id from bronze.tickets order by id")).containsExactly("1", "2", "6");
        assertThat(sandbox.rows(
                        "select customer_key, id, city, _is_current from gold.dim_customers where id > 0 order by 1"))
                .containsExactly("1|1|Oslo|false", "2|2|Bonn|false", "3|1|Rome|true", "4|2|Lyon|true");
        assertThat(sandbox.rows("select id, customer_key from gold.fact_orders order by id"))
                .containsExactly("1|1", "2|2", "3|3", "5|4");
        assertThat(sandbox.value("select cents from gold.totals")).isEqualTo("11000");
    }

    @Test
    void theSecretsAndTheirHashAreGoneEvenFromTheFilesBytes() throws IOException {
        String oldHash = sandbox.value("select hash from etl.projects");
        sandbox.stop();
        assertThat(bytes()).contains("made-up-hook");

        queuedRun();

        assertThat(sandbox.value("select files from etl.projects")).doesNotContain("made-up");
        assertThat(sandbox.rows("select distinct project_hash from etl.runs"))
                .containsExactly(sandbox.value("select hash from etl.projects"))
                .doesNotContain(oldHash);
        sandbox.stop();
        assertThat(bytes().contains("made-up") || bytes().contains(oldHash)).isFalse();
    }

    private String bytes() throws IOException {
        return Files.readString(folder.resolve("warehouse.duckdb"), StandardCharsets.ISO_8859_1);
    }
}
