package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WebhooksTest extends EngineSuite {
    private final WebServer server = new WebServer();

    @BeforeEach
    void project() {
        sandbox.variable("HOOK", server.url("/secret"))
                .project("smelter.yaml", "notify: [{url: '${HOOK}'}, {url: '${UNSET:}'}]")
                .project("bronze/good.sql", "select 1 as n")
                .project("bronze/bad.yaml", "source: {file: bad.csv}\ncolumns: {n: int}")
                .data("bad.csv", "n\nprivate\n");
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    private void awaitEmptyOutbox() {
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() ->
                        sandbox.rows("select run_id from etl.notifications").isEmpty());
    }

    @Test
    void aFailureIsToldUntilItIsHeardEvenAcrossARestartAndWithoutItsValues() {
        server.answersInTurn(Answer.status(503));
        sandbox.load("bronze.good");
        sandbox.run(RunRequest.EVERYTHING.with().dryRun(true).build());
        assertThat(sandbox.failure()).contains("private");
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> server.requests().size() >= 2);
        sandbox.stop();
        sandbox.execute("update etl.notifications set due_at = '2020-01-01'").stop();

        server.answersInTurn(Answer.status(204));
        // The run's own version of the project says whom to tell.
        sandbox.project("smelter.yaml", "").smelter();
        awaitEmptyOutbox();

        assertThat(server.requests())
                .singleElement()
                .extracting(WebServer.Request::body)
                .asString()
                .contains("\"text\":\"Smelter's run 3 failed: bronze.bad.\"", "\"rejected\":1")
                .doesNotContain("private");
        assertThat(sandbox.rows("select files from etl.projects").toString()).doesNotContain("/secret");
    }

    @Test
    void aRefusalOrARedirectIsNotRepeatedOrFollowed() {
        server.answersInTurn(Answer.status(307).with("Location", server.url("/elsewhere")));
        sandbox.failure();
        awaitEmptyOutbox();

        assertThat(server.asked()).containsExactly("/secret");
    }

    @Test
    void aCommandTellsBeforeItEnds() {
        server.answersInTurn(Answer.status(500), Answer.status(200));
        try (Smelter command = Smelter.forCommand(sandbox.options(), RunRequest.EVERYTHING)) {
            command.runs()
                    .whenFinished(command.runs()
                            .start(RunRequest.EVERYTHING, Origin.command())
                            .id())
                    .join();
        }

        assertThat(server.requests())
                .hasSize(2)
                .map(request -> request.headers().getFirst("Idempotency-Key"))
                .containsOnly(server.requests().get(0).headers().getFirst("Idempotency-Key"));
    }

    @Test
    void aScheduleThatKeepsFailingIsToldOfOnceAnHour() {
        server.answersInTurn(Answer.status(200));
        sandbox.project("smelter.yaml", "notify: [{url: '${HOOK}'}]\nschedules: {feed: {every: 1s}}")
                .smelter();
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> !sandbox.rows(
                                "select id from etl.runs where id = 3 and id not in (select run_id from etl.notifications)")
                        .isEmpty());

        // The hour may turn meanwhile.
        assertThat(server.requests()).hasSizeBetween(1, 2);
    }
}
