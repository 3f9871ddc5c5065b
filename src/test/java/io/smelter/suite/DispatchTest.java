package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Which unit is taken when. */
class DispatchTest extends EngineSuite {
    @Test
    void theLongestChainStartsFirst() {
        sandbox.variable("SMELTER_WORKERS", "1")
                .project("bronze/a_lone.sql", "select 1 as n")
                .project("bronze/b_root.sql", "select 1 as n")
                .project("silver/middle.sql", "select n from bronze.b_root")
                .project("gold/top.sql", "select n from silver.middle")
                .load();

        assertThat(sandbox.rows("select table_name from etl.steps order by started_at"))
                .containsExactly("bronze.b_root", "silver.middle", "bronze.a_lone", "gold.top");
    }

    @Test
    void workersClaimEachUnitOnceAndAfterItsInputs() {
        for (int i = 0; i < 8; i++) {
            sandbox.project("bronze/t" + i + ".sql", i == 3 ? "select nothing" : "select " + i + " as n")
                    .project("silver/t" + i + ".sql", "select n from bronze.t" + i);
        }

        sandbox.failure();

        assertThat(attemptsByStatus()).containsExactly("failed|1|1", "skipped|1|0", "succeeded|14|1");
        assertThat(sandbox.value("select n from silver.t7")).isEqualTo("7");
    }

    @Test
    void onlyTheUnitThatAWorkerIsLoadingShowsAsRunning() {
        CompletableFuture<WebServer.Answer> page = new CompletableFuture<>();
        try (WebServer server = new WebServer()) {
            server.answers(request -> page.join());
            sandbox.variable("SMELTER_WORKERS", "1")
                    .project("bronze/t20.yaml", "source: {url: '" + server.url("/") + "'}");
            IntStream.range(10, 30)
                    .filter(i -> i != 20)
                    .forEach(i -> sandbox.project("bronze/t" + i + ".sql", "select 1 as n"));
            Run run = sandbox.smelter().runs().start(RunRequest.EVERYTHING, Origin.command());

            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThat(attemptsByStatus())
                            .containsExactly("queued|9|0", "running|1|1", "succeeded|10|1"));
            page.complete(WebServer.Answer.csv("n\n1\n"));
            sandbox.await(run);
        } finally {
            page.cancel(false);
        }

        assertThat(attemptsByStatus()).containsExactly("succeeded|20|1");
    }

    private List<String> attemptsByStatus() {
        return sandbox.rows("select status, count(*), max(attempt) from etl.steps group by status order by status");
    }

    @Test
    void paramsOfControlStatementsStayValues() {
        String text = "it's ? $1 \\ \"?\"; --";

        assertThat(sandbox.observer()
                        .<String>read(session -> session.first(
                                        "select concat('?', ?, 5-?) as \"?\"", row -> row.getString(1), text, -2)
                                .orElseThrow()))
                .isEqualTo("?" + text + "7");
    }
}
