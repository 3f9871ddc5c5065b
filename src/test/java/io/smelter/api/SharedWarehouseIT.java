package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.containsString;

import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import io.smelter.testing.Relay;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What only a database server allows: several services on it, and its going away. */
@ParameterizedClass(name = "{0}")
@EnumSource(names = {"SQLSERVER", "POSTGRES"})
class SharedWarehouseIT {
    @Parameter
    private TestEngine engine;

    private Sandbox sandbox;

    @BeforeEach
    void createDatabase(@TempDir Path folder) {
        sandbox = Shop.in(new Sandbox(engine, folder));
    }

    @AfterEach
    void dropDatabase() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    @Test
    void twoReplicasStartTogetherAndShareTheWork() {
        for (int table = 0; table < 8; table++) {
            sandbox.project("bronze/copy_" + table + ".yaml", Shop.DEFINITION);
        }
        sandbox.variable("SMELTER_WORKERS", "2");
        try (Service one = new Service(sandbox);
                Service other = new Service(sandbox)) {
            assertThat(one.port()).isNotEqualTo(other.port());

            // Only one is asked, so whatever the other does, it found by itself.
            await().atMost(Duration.ofMinutes(3)).untilAsserted(() -> {
                one.request().post("/api/runs?wait=2m").then().statusCode(200);
                assertThat(List.of(one.log(), other.log()))
                        .allSatisfy(log -> assertThat(log).containsPattern("bronze\\.\\w+ succeeded"));
            });

            List<String> overlapping = Stream.of(one, other, one, other)
                    .map(service -> service.start("/api/runs"))
                    .toList();
            for (String location : overlapping) {
                JsonPath run = one.awaitEnd(location);
                assertThat(run.getString("status")).as(run.getString("error")).isEqualTo("succeeded");
                assertThat(other.get(location).getMap("")).isEqualTo(run.getMap(""));
            }
        }

        assertThat(sandbox.rows("select a.table_name, a.run_id, b.run_id from etl.steps a join etl.steps b"
                        + " on a.table_name = b.table_name and a.run_id < b.run_id"
                        + " where a.started_at < b.finished_at and b.started_at < a.finished_at"))
                .as("loads of one table that overlapped")
                .isEmpty();
        assertThat(sandbox.value("select count(*) from bronze.orders")).isEqualTo("3");
    }

    @Test
    void readinessFollowsTheDatabaseAndLivenessDoesNot() throws IOException {
        try (Relay relay = new Relay(((Address.Server) sandbox.options().warehouse()).url());
                Service service = new Service(sandbox, "--warehouse", relay.url())) {
            service.request().get("/q/health/ready").then().statusCode(200);

            relay.cut();

            service.request()
                    .post("/api/runs")
                    .then()
                    .statusCode(503)
                    .contentType("application/problem+json")
                    .body("detail", containsString("out of reach"));
            assertThat(service.request()
                            .get("/q/health/ready")
                            .then()
                            .statusCode(503)
                            .extract()
                            .asString())
                    .doesNotContain("127.0.0.1", "cause");
            service.request().get("/q/metrics").then().statusCode(200).body(containsString("smelter_warehouse_up 0"));
            service.request().get("/q/health/live").then().statusCode(200);

            relay.mend();

            await().atMost(Duration.ofMinutes(2))
                    .untilAsserted(() ->
                            service.request().get("/q/health/ready").then().statusCode(200));
            service.request().post("/api/runs?wait=2m").then().statusCode(200);
        }
    }

    @Test
    void requestsThatArriveAsTheDatabaseHangsGet503AndALoadOutlastsThem() throws IOException {
        sandbox.project("gold/slow.sql", "/*---\nretries: 0\n---*/ select 1 as n");
        try (Relay relay = new Relay(((Address.Server) sandbox.options().warehouse()).url());
                Service service = new Service(sandbox, "--warehouse", relay.url())) {
            CompletableFuture<Void> hung = relay.hangAt("insert into \"gold\".\"slow\"");
            CompletableFuture<Response> waiter =
                    inBackground(() -> service.request().post("/api/tables/gold.slow/runs?wait=3m"));
            hung.join();

            List<CompletableFuture<Response>> requests = IntStream.range(0, 12)
                    .mapToObj(i -> inBackground(
                                    () -> service.request().request(i % 2 == 0 ? "POST" : "GET", "/api/runs"))
                            .orTimeout(1, TimeUnit.MINUTES))
                    .toList();
            try {
                requests.forEach(request ->
                        request.join().then().statusCode(503).body("detail", containsString("out of reach")));
            } finally {
                relay.mend();
            }

            waiter.join().then().statusCode(200);
            assertThat(service.log()).doesNotContain("tried again");
        }
    }

    private static CompletableFuture<Response> inBackground(Supplier<Response> request) {
        return CompletableFuture.supplyAsync(request, task -> new Thread(task).start());
    }
}
