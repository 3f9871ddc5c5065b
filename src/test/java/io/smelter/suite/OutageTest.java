package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.smelter.app.Smelter;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.Relay;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** A warehouse that is failing over or paused is waited for. {@link ConnectingTest} has the faults that are not. */
class OutageTest extends ServerSuite {
    private static final String MARKED = "select 7\nas marked";

    @Test
    void aLoadWaitsWithoutSpendingItsRetries() throws IOException {
        sandbox.project("gold/t.sql", "/*---\nretries: 0\n---*/" + MARKED);
        Relay relay = relay();
        CompletableFuture<Void> stalled = relay.stallAt(MARKED);
        Smelter smelter = replica(relay.url());
        Run run = start(smelter);
        stalled.join();
        relay.cut();
        LockSupport.parkNanos(outage().toNanos());
        relay.mend();

        Run ended = finished(smelter, run);

        assertThat(ended.status()).as(ended.error()).isEqualTo(Status.SUCCEEDED);
        assertThat(ended.steps().get(0).warnings())
                .singleElement()
                .asString()
                .contains("Attempt 1 met a transient fault");
        assertThat(sandbox.rows("select marked from gold.t")).containsExactly("7");
    }

    @Test
    void theStartWaits() throws IOException {
        sandbox.project("gold/t.sql", MARKED);
        Relay relay = relay();
        relay.cut();
        CompletableFuture<Smelter> starting = CompletableFuture.supplyAsync(() -> replica(relay.url()));
        await().during(outage()).atMost(outage().multipliedBy(2)).until(() -> !starting.isDone());
        relay.mend();

        assertThat(run(starting.join()).status()).isEqualTo(Status.SUCCEEDED);
    }

    @Test
    void theWaitHasALimit() throws IOException {
        sandbox.variable("SMELTER_OUTAGE_SECONDS", "1");
        Relay relay = relay();
        relay.cut();

        assertThatThrownBy(() -> replica(relay.url())).hasMessageContaining("Cannot connect");
    }

    /** Gives a time that outlasts the attempts which the driver makes by itself. */
    private Duration outage() {
        return Duration.ofSeconds(engine == TestEngine.SQLSERVER ? 12 : 3);
    }
}
