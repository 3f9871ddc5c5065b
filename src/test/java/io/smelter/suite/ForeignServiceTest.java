package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Options;
import io.smelter.app.Smelter;
import io.smelter.control.Status;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A laptop's service in production's database, with the same project and another data folder. */
class ForeignServiceTest extends ServerSuite {
    @TempDir
    private Path laptopData;

    private WebServer hook;

    @BeforeEach
    void project() throws IOException {
        hook = closedAfterwards(new WebServer());
        hook.answersInTurn(Answer.status(204));
        Files.writeString(laptopData.resolve("o.csv"), "v\nlaptop\n");
        sandbox.variable("SMELTER_DEAD_AFTER_SECONDS", "2")
                .variable("HOOK", hook.url("/production"))
                .data("o.csv", "v\nproduction\n")
                .project("smelter.yaml", "schedules: {feed: {every: 1s}}\nnotify: [{url: '${HOOK}', when: succeeded}]")
                .project("bronze/o.yaml", "source: {file: o.csv}")
                .project("silver/seen.sql", "/*---\nwrite: append\n---*/\nselect v from bronze.o");
        sandbox.load();
    }

    private Smelter laptop() {
        Options production = sandbox.options();
        Map<String, String> environment = new HashMap<>(production.environment());
        environment.put("HOOK", hook.url("/laptop"));
        return closedAfterwards(
                Smelter.forService(new Options(production.project(), laptopData, production.warehouse(), environment)));
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await().atMost(Duration.ofMinutes(2)).until(condition);
    }

    private long seen(String value) {
        return Long.parseLong(sandbox.value("select count(*) from silver.seen where v = '" + value + "'"));
    }

    @Test
    void itTakesNoStepScheduleOrWebhookEvenWhileProductionRestarts() {
        laptop();
        await(() -> seen("production") >= 4);
        sandbox.stop();
        assertThat(sandbox.run().status()).isEqualTo(Status.SUCCEEDED);
        long before = seen("production");
        await(() -> seen("production") >= before + 3 && hook.asked().size() >= before);

        assertThat(seen("laptop")).isZero();
        assertThat(hook.asked()).containsOnly("/production");
        assertThat(sandbox.rows("select id from etl.runs where status = 'failed'"))
                .isEmpty();
    }

    @Test
    void aScheduleMovesOnceItsServiceIsGoneAndGoesBackWhenThatReturns() {
        await(() -> seen("production") >= 2);
        sandbox.stop();
        laptop();
        await(() -> seen("laptop") > 0);

        long before = seen("production");
        sandbox.smelter();
        await(() -> seen("production") >= before + 3);
    }
}
