package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.oneOf;

import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import io.smelter.testing.WebServer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

/** A run that outlasts its caller's patience, and its service. */
class LongRunIT extends EngineSuite {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Executor THREADS = task -> new Thread(task).start();

    @Test
    @SuppressWarnings("try")
    void aWaitThatRunsOutAnswers504AndTheRunGoesOn() throws Exception {
        Shop.in(sandbox).load();
        sandbox.stop();

        try (AutoCloseable stall = Shop.stall(sandbox, engine);
                Service service = new Service(sandbox)) {
            String location = service.request()
                    .post("/api/tables/silver.orders/runs?wait=200ms")
                    .then()
                    .statusCode(504)
                    .body("status", oneOf("queued", "running"))
                    .extract()
                    .header("Location");

            service.request().post(location + "/retry").then().statusCode(409);
            assertThat(service.get("/q/health").getString("status")).isEqualTo("UP");
        }

        assertThat(sandbox.value("select status from etl.steps where run_id = 2"))
                .isEqualTo("queued");
        assertThat(sandbox.value("select count(*) from silver.orders")).isEqualTo("3");
    }

    @Test
    void runsAreRepeatedRefusedAndCancelledAndAStopAnswersThoseWhoWait() {
        CompletableFuture<WebServer.Answer> rows = new CompletableFuture<>();
        try (WebServer web = new WebServer()) {
            web.answers(request -> rows.join());
            sandbox.variable("SMELTER_MAX_QUEUE", "2")
                    .variable("SMELTER_DRAIN_SECONDS", "120")
                    .project("smelter.yaml", "schedules: {leap: {cron: '0 2 29 2 *', timezone: Asia/Tokyo}}")
                    .project("bronze/feed.yaml", "source: {url: '" + web.url("/feed.csv") + "'}");
            Service service = new Service(sandbox);
            CompletableFuture<Void> stopped = null;
            try {
                assertThat(service.get("/api/schedules").<String>getList("items[0].next"))
                        .hasSize(5)
                        .allMatch(next -> next.endsWith("-02-28T17:00:00Z"));

                CompletableFuture<Response> waiter =
                        CompletableFuture.supplyAsync(() -> withKey(service).post("/api/runs?wait=3m"), THREADS);
                await().atMost(PATIENCE).until(() -> !web.requests().isEmpty());
                String second = service.start("/api/runs");
                service.request().post("/api/runs").then().statusCode(429).header("Retry-After", "5");
                withKey(service).post("/api/runs").then().statusCode(202).header("Location", "/api/runs/1");
                withKey(service).post("/api/layers/bronze/runs").then().statusCode(409);
                service.request().post(second + "/cancel").then().statusCode(200);
                assertThat(service.awaitEnd(second).getString("status")).isEqualTo("cancelled");

                stopped = CompletableFuture.runAsync(service::close, THREADS);
                await().atMost(PATIENCE).until(() -> service.log().contains("Stopping"));
                service.request().get("/q/health/ready").then().statusCode(503);
                service.request().post("/api/runs").then().statusCode(503);
                rows.complete(WebServer.Answer.csv("n\n1\n"));

                waiter.join().then().statusCode(200).body("steps[0].rows.inserted", equalTo(1));
            } finally {
                rows.complete(WebServer.Answer.status(404));
                Optional.ofNullable(stopped).ifPresentOrElse(CompletableFuture::join, service::close);
            }
        }
    }

    private static RequestSpecification withKey(Service service) {
        return service.request().header("Idempotency-Key", "nightly-1");
    }
}
