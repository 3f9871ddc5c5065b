package io.smelter.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.Relay;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SIGTERM ends the service in the stated time, whatever the warehouse does. */
class StopsIT extends EngineSuite {
    private static final int DRAIN_SECONDS = 2;

    @BeforeEach
    void onlyAtFullLength() {
        assumeTrue(Soak.isFullLength(), "It waits out the whole time to stop; the soak script runs it");
        sandbox.variable("SMELTER_DRAIN_SECONDS", String.valueOf(DRAIN_SECONDS));
    }

    @Test
    void withAStatementThatWillNotStop() {
        // DuckDB looks for a cancel only between rows. The server's statement waits for a lock.
        sandbox.project(
                "bronze/t.sql",
                engine.has(Feature.EMBEDDED)
                        ? "select levenshtein(repeat('ab', 300000 + range::int), repeat('ba', 300000)) as n from range(1)"
                        : "/*---\nwrite: script\n---*/\nupdate held set n = 3");
        if (engine.has(Feature.EMBEDDED)) {
            stopWhileLoading();
            return;
        }
        sandbox.execute("create table held (n int)", "insert into held values (1)");
        try (Session holder = sandbox.observer().session().begin()) {
            holder.execute("update held set n = 2");
            stopWhileLoading();
        }
    }

    private void stopWhileLoading() {
        try (Replica service = new Replica(Replica.command(sandbox)).awaitStart()) {
            service.post("/api/runs", "");
            await().atMost(Duration.ofMinutes(1))
                    .during(Duration.ofSeconds(3))
                    .until(() -> service.get("/api/runs/1")
                            .json()
                            .get("status")
                            .asText()
                            .equals("running"));
            stopInTime(service, "a statement that will not stop");
        }
    }

    @Test
    void withAServerThatHangsInALoad() throws IOException {
        engine.assume(Feature.SERVER);
        sandbox.project("bronze/t.sql", "select 1 as n");
        try (Relay relay = new Relay(((Address.Server) sandbox.options().warehouse()).url())) {
            ProcessBuilder command = Replica.command(sandbox);
            command.environment().put("SMELTER_WAREHOUSE", relay.url());
            try (Replica service = new Replica(command).awaitStart()) {
                CompletableFuture<Void> hung = relay.hangAt("insert into \"bronze\".\"t\"");
                service.post("/api/runs", "");
                hung.join();
                stopInTime(service, "a server that hangs");
            }
        }
    }

    private void stopInTime(Replica service, String obstacle) {
        long began = System.nanoTime();
        int exit = service.stop().exit();
        Duration took = Duration.ofNanos(System.nanoTime() - began);
        Soak.report(engine, "with %s, exit code %d after %d ms".formatted(obstacle, exit, took.toMillis()));
        assertThat(took).isBetween(Duration.ofSeconds(DRAIN_SECONDS), Duration.ofSeconds(DRAIN_SECONDS + 15));
    }
}
