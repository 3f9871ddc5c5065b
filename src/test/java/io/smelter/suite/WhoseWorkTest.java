package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run that one service left in the queue, and the service that comes next. */
class WhoseWorkTest extends EngineSuite {
    private final WebServer api = new WebServer();
    private final WebServer hook = new WebServer();

    private void project(String key, String hookPath) {
        sandbox.project(
                        "smelter.yaml",
                        "notify: [{url: '" + hook.url(hookPath) + "', when: [succeeded, failed]}]\n"
                                + "connections: {erp: {url: 'jdbc:sqlite:${ERP::memory:}', password: " + key + "}}")
                .project(
                        "bronze/a.yaml",
                        "source: {url: '" + api.url("/a.csv?api_key=" + key) + "'}\n"
                                + "where: region = '${REGION:north}'\nextract: {cursor: id}\nwrite: merge\nkey: [id]\n"
                                + "columns: {id: int, region: text, who: {mask: hash}}")
                .project("silver/b.sql", "select id from bronze.a");
    }

    @BeforeEach
    void queueARunAndStop() {
        CountDownLatch stopped = new CountDownLatch(1);
        api.answers(request -> {
            while (stopped.getCount() > 0) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
            return Answer.csv("id,region,who\n1,north,x\n");
        });
        hook.answersInTurn(Answer.status(204));
        project("first-key", "/first-hook");
        sandbox.variable("SMELTER_DEAD_AFTER_SECONDS", "1").variable("SMELTER_MASK_KEY", "k".repeat(40));
        sandbox.smelter().runs().start(RunRequest.EVERYTHING, Origin.api(null));
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> !api.requests().isEmpty());
        sandbox.stop();
        stopped.countDown();
    }

    @AfterEach
    void stopServers() {
        api.close();
        hook.close();
    }

    private Run leftRun() {
        return sandbox.await(sandbox.smelter().runs().get(1));
    }

    @Test
    void afterADeployWithNewSecretsItRunsAsItWasQueuedAndIsToldOf() {
        api.answersInTurn(Answer.csv("id,region,who\n1,north,x\n"));
        project("second-key", "/second-hook");
        sandbox.project("silver/b.sql", "select id + 100 as id from bronze.a").project("gold/c.sql", "select 1 as n");

        Run run = leftRun();

        assertThat(run.status()).as(run.error()).isEqualTo(Status.SUCCEEDED);
        assertThat(sandbox.rows("select id from silver.b")).containsExactly("1");
        assertThat(api.asked()).containsOnly("/a.csv?api_key=second-key");
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> hook.asked().contains("/second-hook"));
        assertThat(sandbox.rows("select files from etl.projects").toString()).doesNotContain("-key", "-hook");

        project("third-key", "/second-hook");
        assertThat(step(sandbox.load(), "bronze.a").reads()).startsWith("from the watermark");
    }

    @Test
    void withAnotherDataFolderItFailsAfterTheWaitAndHoldsUpNoOtherRun(@TempDir Path elsewhere) {
        sandbox.using(sandbox.options().project(), elsewhere).load();
        assertThat(sandbox.value("select attempt from etl.steps where run_id = 1 and table_name = 'silver.b'"))
                .isEqualTo("0");

        assertThat(leftRun().error()).contains("For 10 s no live service", "the data folder is different");
        // Nobody with its inputs is left to tell of the failure, and it must still be told.
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> hook.requests().stream()
                        .anyMatch(request -> request.body().contains("run 1 failed")));
    }

    @Test
    void itIsLeftAloneByOtherAddressesVariablesMaskKeysAndProjects(@TempDir Path elsewhere) throws IOException {
        Path own = sandbox.options().project();
        for (List<String> change : List.of(
                List.of("ERP", elsewhere.resolve("other.db").toString(), ":memory:"),
                List.of("REGION", "south", "north"),
                List.of("SMELTER_MASK_KEY", "o".repeat(40), "k".repeat(40)))) {
            sandbox.variable(change.get(0), change.get(1));
            assertStaysQueued();
            sandbox.variable(change.get(0), change.get(2));
        }
        Files.writeString(elsewhere.resolve("smelter.yaml"), "layers: [scratch]");
        sandbox.using(elsewhere, sandbox.options().data());
        assertStaysQueued();

        sandbox.using(own, sandbox.options().data());
        assertThat(leftRun().status()).isEqualTo(Status.SUCCEEDED);
    }

    private void assertStaysQueued() {
        int asked = api.requests().size();
        sandbox.smelter();
        Awaitility.await()
                .during(Duration.ofMillis(1500))
                .until(() -> api.requests().size() == asked
                        && !sandbox.smelter().runs().get(1).status().isFinished());
        sandbox.stop();
    }
}
