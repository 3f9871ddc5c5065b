package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.ProjectCheck;
import io.smelter.control.history.Step;
import io.smelter.error.Problem;
import io.smelter.testing.Relay;
import io.smelter.testing.SourceDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Sources that are slow, down or misnamed. */
class PostgresConnectionTest extends PostgresSuite {
    private static final String ONCE = "retries: 0\n";

    @Test
    void aSourceThatIsDownOrDropsTheConnectionLeavesRowsAndWatermark() throws IOException {
        erp.execute("create table o as select 1 as id, 1 as n");
        try (Relay relay = new Relay(erp.url())) {
            sandbox.project("smelter.yaml", new SourceDatabase(relay.url()).settings())
                    .project("bronze/o.yaml", table("o") + ONCE + "write: merge\nkey: [id]\nextract: {cursor: id}")
                    .load();
            erp.execute("insert into o select generate_series(2, 15000), 1");
            relay.dropAfter(280_000);
            assertThat(sandbox.failure()).contains("'erp' could not be read");
            relay.cut();

            Step down = step(sandbox.run(), "bronze.o");

            assertThat(down.error()).contains("'erp' cannot be reached");
            assertThat(down.watermark()).isEqualTo("1");
            assertThat(rows("o")).containsExactly("1|1");
            relay.mend();
            assertThat(step(sandbox.load(), "bronze.o").rows().inserted()).isEqualTo(14_999);
        }
    }

    @Test
    void aLostConnectionIsTriedAgain() {
        erp.execute("create sequence tries");
        sandbox.project(
                "bronze/o.yaml",
                query("select nextval('tries') > 1 or pg_terminate_backend(pg_backend_pid()) as lived"));

        Step step = step(sandbox.load(), "bronze.o");

        assertThat(step.warnings()).singleElement().asString().contains("was repeated");
        assertThat(step.rows().inserted()).isOne();
    }

    @Test
    void rowsArriveBeforeTheSourceHasMadeThemAll() {
        sandbox.project(
                "bronze/o.yaml", query("select 1 as _sm_first, 1 / (25000 - i) as n from generate_series(1, 25000) i"));

        // The names are checked when the first rows have arrived. A driver that buffered would meet the division first.
        assertThat(sandbox.failure()).contains("Column 1 has no name");
    }

    @Test
    void maxParallelKeepsLoadsApart() {
        sandbox.project("smelter.yaml", erp.settings("max_parallel: 1"));
        List<String> tables = List.of("a", "b", "c");
        tables.forEach(name -> sandbox.project(
                "bronze/" + name + ".yaml",
                query("select pg_try_advisory_xact_lock(1) as alone, pg_sleep(0.3)::text as nap")));

        sandbox.load();

        assertThat(tables)
                .map(name -> sandbox.value("select alone from bronze." + name))
                .containsOnly("true");
    }

    @Test
    void checkTriesEachConnectionAndNoMessageHasAPassword() {
        String server = erp.url().replaceFirst("\\?.*", "");
        sandbox.project("smelter.yaml", """
                        connections:
                          erp: {url: "%s"}
                          denied: {url: "%s", user: nobody_here, password: hunter2}
                          quoted: {url: "%2$s?sslmode=hunter2&password=hunter2"}
                          unknown: {url: "jdbc:nothing:scott/hunter2@db"}
                        """.formatted(erp.url(), server))
                .project("bronze/good.yaml", query("select 1 / (random() * 0)::int as n"))
                .project("bronze/absent.yaml", table("absent"));
        Stream.of("denied", "quoted", "unknown")
                .forEach(name ->
                        sandbox.project("bronze/" + name + ".yaml", table("t").replace("erp", name) + ONCE));

        List<Problem> problems = ProjectCheck.run(sandbox.options()).problems();

        assertThat(problems).hasSize(4);
        assertThat(problems.toString())
                .contains(
                        "absent.yaml",
                        "\"absent\" does not exist",
                        "authentication failed",
                        "drivers folder",
                        "sslmode")
                .doesNotContain("hunter2");
        assertThat(sandbox.run().steps())
                .allSatisfy(step -> assertThat(step.error()).doesNotContain("hunter2"));
    }

    @Test
    void aServerThatNeverAnswersIsGivenUpOn() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 5, InetAddress.getLoopbackAddress())) {
            String url = "jdbc:postgresql://127.0.0.1:" + silent.getLocalPort() + "/db?sslResponseTimeout=500";
            sandbox.project("smelter.yaml", new SourceDatabase(url).settings())
                    .project("bronze/o.yaml", table("o") + ONCE);

            assertThat(sandbox.failure()).contains("'erp' cannot be reached", "timed out");
        }
    }

    @Test
    void aSourceThatFallsSilentFailsAfterItsTimeout() {
        String timeout = (erp.url().contains("?") ? "&" : "?") + "socketTimeout=2";
        sandbox.project("smelter.yaml", new SourceDatabase(erp.url() + timeout).settings())
                .project("bronze/o.yaml", query("select pg_sleep(600)::text as nap") + ONCE);

        assertThat(sandbox.failure()).contains("could not be read", "timed out");
    }
}
