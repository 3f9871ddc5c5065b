package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Smelter;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.Relay;
import io.smelter.testing.ServerSuite;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Several services on one database. */
class ReplicasTest extends ServerSuite {

    @Test
    void replicasStartTogetherOnAnEmptyDatabaseAndNeverLoadATableAtOnce() {
        sandbox.variable("SMELTER_WORKERS", "1")
                .project("silver/a.sql", "select 1 as n")
                .project("silver/b.sql", "select 2 as n")
                .project("gold/sum.sql", "select a.n + b.n as n from silver.a a, silver.b b");
        List<Smelter> replicas = IntStream.range(0, 3)
                .mapToObj(i -> CompletableFuture.supplyAsync(() -> replica(url()), task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();

        List<Run> runs = replicas.stream().map(ServerSuite::start).toList();

        for (Run run : runs) {
            Run ended = finished(replicas.get(0), run);
            assertThat(ended.status()).as(ended.error()).isEqualTo(Status.SUCCEEDED);
            assertThat(replicas.get(2).runs().get(run.id())).isEqualTo(ended);
        }
        assertThat(sandbox.value("select count(*) - count(distinct version) from etl.migrations"))
                .isEqualTo("0");
        assertThat(sandbox.rows("select a.table_name from etl.steps a join etl.steps b on a.table_name = b.table_name"
                        + " and a.run_id < b.run_id and b.started_at < a.finished_at"))
                .isEmpty();
        assertThat(sandbox.rows("select n from gold.sum")).containsExactly("3");
    }

    @Test
    void aSilentReplicasUnitIsTakenOverAndItCannotCommitWhenItWakes() throws IOException {
        sandbox.variable("SMELTER_DEAD_AFTER_SECONDS", "6")
                .execute("create table dbo.Origin (n int)", "insert into dbo.Origin values (1)")
                .project("gold/t.sql", "select n from dbo.Origin");
        // The table is loaded once first. Otherwise the silent replica would stop early, at a table that it has no
        // record of.
        sandbox.load();
        sandbox.stop();
        Relay relay = relay();
        // At the load's first look at its table, where it holds no lock yet.
        CompletableFuture<Void> stalled = relay.stallAt("\"gold\".\"t\"");
        CompletableFuture<Void> triedToEnd =
                relay.whenSent("\"gold\".\"t\"", "rows_inserted", sql("ROLLBACK TRAN", "ROLLBACK"));
        Run run = start(replica(relay.url()));
        stalled.join();

        assertThat(finished(replica(url()), run).status()).isEqualTo(Status.SUCCEEDED);

        sandbox.execute("update dbo.Origin set n = 2");
        relay.mend();
        triedToEnd.join();

        assertThat(sandbox.value(
                        "select t.n, s.status, s.attempt from gold.t t join etl.steps s on s.load_id = t._load_id"))
                .isEqualTo("1|succeeded|2");
    }
}
