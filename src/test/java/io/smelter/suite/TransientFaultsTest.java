package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Smelter;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.Relay;
import io.smelter.testing.ServerSuite;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Deadlocks and lost connections are tried again. Nothing else is, and nothing is done twice. */
class TransientFaultsTest extends ServerSuite {
    /** The project's files travel too, but as JSON: with a line break in it, a text matches only when it is run. */
    private static final String MARKED = "select 7\nas marked";

    private Relay relay;

    @BeforeEach
    void openRelay() throws IOException {
        relay = relay();
    }

    private Step onlyStep() {
        List<Step> steps = run(replica(relay.url())).steps();
        assertThat(steps).hasSize(1);
        return steps.get(0);
    }

    @Test
    void aConnectionLostInABulkCopyIsTriedAgain() {
        sandbox.data("t.csv", "n\n1\n2\n").project("bronze/t.yaml", "source: {file: t.csv}");
        CompletableFuture<Void> lost = relay.loseAnswerTo(sql("INSERT BULK", "from stdin"));

        Step step = onlyStep();

        assertThat(lost).isCompleted();
        assertThat(step.status()).as(step.error()).isEqualTo(Status.SUCCEEDED);
        assertThat(step.warnings()).singleElement().asString().contains("Attempt 1 met a transient fault");
        assertThat(sandbox.rows("select n from bronze.t order by n")).containsExactly("1", "2");
    }

    @Test
    void retriesComeToAnEnd() {
        sandbox.project("gold/t.sql", "/*---\nretries: 0\n---*/" + MARKED);
        CompletableFuture<Void> lost = relay.loseAnswerTo(MARKED);

        assertThat(onlyStep().status()).isEqualTo(Status.FAILED);
        assertThat(lost).isCompleted();
    }

    @Test
    void aCommitWhoseAnswerIsLostIsNotRepeated() {
        sandbox.execute("create table dbo.Counted (id " + sql("int identity", "serial") + ", marked int)")
                .project("gold/t.sql", "/*---\ntarget: dbo.Counted\ntruncate: false\n---*/" + MARKED);
        CompletableFuture<Void> lost = relay.loseAnswerTo(MARKED, sql("COMMIT TRAN", "COMMIT"));
        CompletableFuture<Void> lookedAgain = relay.whenSent("select count(*) from etl.steps where run_id");

        Step step = onlyStep();
        lookedAgain.join();

        assertThat(lost).isCompleted();
        assertThat(step.status()).isEqualTo(Status.SUCCEEDED);
        assertThat(step.warnings()).isEmpty();
        assertThat(sandbox.value("select id, marked from dbo.Counted")).isEqualTo("1|7");
    }

    @Test
    void aClaimWhoseAnswerIsLostIsNotLeftRunning() {
        sandbox.project("gold/t.sql", MARKED);
        CompletableFuture<Void> lost = relay.loseAnswerTo("attempt = attempt + 1", sql("COMMIT TRAN", "COMMIT"));

        assertThat(onlyStep().status()).isEqualTo(Status.SUCCEEDED);
        assertThat(lost).isCompleted();
    }

    @Test
    void aScriptIsNeverTriedAgain() {
        sandbox.execute("create table dbo.Ledger (n int)")
                .project("gold/post.sql", "/*---\nwrite: script\n---*/ insert into dbo.Ledger " + MARKED);
        CompletableFuture<Void> lost = relay.loseAnswerTo(MARKED);

        assertThat(onlyStep().status()).isEqualTo(Status.FAILED);
        assertThat(lost).isCompleted();
        assertThat(sandbox.rows("select n from dbo.Ledger")).containsExactly("7");
    }

    @Test
    void anOrdinaryErrorIsNotTriedAgainWhateverItQuotes() {
        sandbox.project("gold/t.sql", "select \"certificate: the connection is closed\" from (select 1 as n) x");

        Step step = onlyStep();

        assertThat(step.status()).isEqualTo(Status.FAILED);
        assertThat(step.error()).contains("the connection is closed").doesNotContain("trust store");
        assertThat(step.warnings()).isEmpty();
    }

    @Test
    void theVictimOfADeadlockIsTriedAgain() {
        sandbox.execute(
                        "create table dbo.Gate (n int)",
                        "create table dbo.Held (n int)",
                        "create table dbo.Loaded (n int)")
                .project("smelter.yaml", "groups: {all: [gold.a, gold.b, gold.c]}")
                .project("gold/a.sql", "/*---\ntarget: dbo.Loaded\n---*/ select 1 as n")
                .project("gold/b.sql", "select n from gold.a union all select n from\ndbo.Gate")
                .project("gold/c.sql", "select n from gold.b union all select n from dbo.Held");
        Session gatekeeper = holding("dbo.Gate");
        Session rival = holding("dbo.Held");
        rival.execute(sql("set deadlock_priority high", "set deadlock_timeout = '1min'"));
        CompletableFuture<Void> atGate = relay.whenSent("from\ndbo.Gate");
        Smelter smelter = replica(relay.url());
        Run run = start(smelter);
        atGate.join();

        // A server may choose as victim whoever closes the circle, so the rival is left to wait first.
        CompletableFuture<Void> rivalDone = CompletableFuture.runAsync(() -> {
            try (rival) {
                rival.execute("truncate table dbo.Loaded");
            }
        });
        LockSupport.parkNanos(Duration.ofSeconds(3).toNanos());
        gatekeeper.close();
        rivalDone.join();

        Run ended = finished(smelter, run);
        assertThat(ended.status()).as(ended.error()).isEqualTo(Status.SUCCEEDED);
        assertThat(ended.steps().get(0).warnings()).singleElement().asString().contains("deadlock");
        assertThat(sandbox.rows("select n from gold.c")).containsExactly("1");
    }

    private Session holding(String table) {
        Session session = closedAfterwards(sandbox.observer().privateSession().begin());
        session.execute("truncate table " + table);
        return session;
    }
}
