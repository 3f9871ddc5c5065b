package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.oneOf;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import org.junit.jupiter.api.Test;

/** A run that outlasts its caller's patience, and its service. */
class LongRunIT extends EngineSuite {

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
}
