package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.nullValue;

import io.restassured.response.ValidatableResponse;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Launcher;
import io.smelter.testing.Service;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Watermarks and the run options, over HTTP and from the command line. */
class IncrementalIT extends EngineSuite {
    private static final String TABLE = "/api/tables/bronze.events";

    @BeforeEach
    void events() {
        sandbox.project(
                        "bronze/events.yaml",
                        "source: {file: events.csv}\nextract: {cursor: id}\nwrite: merge\nkey: [id]\ncolumns: {id: int}")
                .data("events.csv", "id,name\n1,a\n2,b\n3,c\n");
    }

    private static ValidatableResponse load(Service service, String options) {
        return service.request()
                .body(options)
                .post(TABLE + "/runs?wait=3m")
                .then()
                .statusCode(200);
    }

    @Test
    void overHttp() {
        try (Service service = new Service(sandbox)) {
            load(service, "{}").body("steps[0].watermark", equalTo("3"));
            service.request()
                    .post("/api/plan")
                    .then()
                    .body(
                            "steps[0].reads",
                            equalTo("from the watermark 3, and reconciles, because its files are read whole"));
            load(service, "{\"onlyChanged\": true}").body("steps[0].status", equalTo("unchanged"));
            load(service, "{\"from\": 1, \"to\": 3}").body("steps[0].rows.read", equalTo(2));
            load(service, "{\"fullRefresh\": true, \"dryRun\": true}").body("steps[0].rows.unchanged", equalTo(3));
            load(service, "{\"rebuild\": true}").body("steps[0].rows.inserted", equalTo(3));
            service.request()
                    .body("{\"rebuild\": true}")
                    .post("/api/layers/bronze/runs")
                    .then()
                    .statusCode(400)
                    .body("detail", containsString("must be named"));

            service.request()
                    .body("{\"value\": 2}")
                    .put(TABLE + "/watermark")
                    .then()
                    .statusCode(200)
                    .body("value", equalTo("2"));
            load(service, "{}").body("steps[0].rows.read", equalTo(2));
            service.request()
                    .body("{\"value\": \"two\"}")
                    .put(TABLE + "/watermark")
                    .then()
                    .statusCode(400);
            service.request()
                    .delete(TABLE + "/watermark")
                    .then()
                    .statusCode(200)
                    .body("value", nullValue());
            service.request()
                    .get(TABLE + "/watermark")
                    .then()
                    .body("cursor", equalTo("id"))
                    .body("moves", hasSize(4));
        }
    }

    @Test
    void fromTheCommandLine() {
        assertThat(Launcher.run(sandbox, "run", "--dry-run").out()).contains("Dry run 1 succeeded");
        assertThat(Launcher.run(sandbox, "run", "--json").out()).contains("\"inserted\":3");
        assertThat(Launcher.run(sandbox, "run", "--from", "2", "--to", "3", "--json")
                        .out())
                .contains("\"read\":1,");
        assertThat(Launcher.run(sandbox, "run", "--rebuild", "bronze.events").out())
                .contains("because it is rebuilt");
        assertThat(Launcher.run(sandbox, "run", "--rebuild").exit()).isEqualTo(2);
    }
}
