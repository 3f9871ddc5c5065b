package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.startsWith;

import io.restassured.response.ValidatableResponse;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;

/** Rows in and out over HTTP. */
class PushIT extends EngineSuite {
    private static final String TABLE = "/api/tables/bronze.t";

    private static ValidatableResponse push(Service service, String query, String type, String key, String body) {
        return service.request()
                .contentType(type)
                .header("Idempotency-Key", key)
                .body(body.getBytes(StandardCharsets.UTF_8))
                .post(TABLE + "/data" + query)
                .then();
    }

    private static void hangUpHalfway(Service service) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.port())) {
            socket.getOutputStream()
                    .write(("POST " + TABLE + "/data HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n"
                                    + "Content-Length: 100\r\n\r\nid\n99\n")
                            .getBytes(StandardCharsets.UTF_8));
            socket.shutdownOutput();
            assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                    .doesNotContain("200 OK");
        }
    }

    @Test
    void pushesAndExports() throws IOException {
        sandbox.variable("SMELTER_MAX_PUSH_MB", "1")
                .project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}")
                .project("silver/n.sql", "select count(*) as n from bronze.t");
        try (Service service = new Service(sandbox)) {
            push(service, "", "text/csv", "a", "id\n-1\n").statusCode(200).body("trigger", equalTo("push"));
            push(service, "", "text/csv", "a", "id\n-1\n").statusCode(200).header("Location", "/api/runs/1");
            push(service, "", "text/csv", "a", "id\n2\n").statusCode(409);
            hangUpHalfway(service);
            push(service, "", "text/csv", "b", "id\nx\n").statusCode(424);
            service.request().get(TABLE + "/rejects?format=csv").then().body(containsString("push,2,id,x,"));
            push(service, "", "text/csv", "b", "id\n" + "1\n".repeat(600_000)).statusCode(413);
            push(service, "", "image/png", "b", "id\n2\n").statusCode(415);
            push(service, "?downstream=yes", "text/csv", "b", "id\n2\n").statusCode(400);
            push(service, "?downstream=true", "text/csv", "b", "id\n2\n").statusCode(200);
            service.request()
                    .contentType("text/csv")
                    .body("n\n1\n")
                    .post("/api/tables/silver.n/data")
                    .then()
                    .statusCode(409);

            assertThat(service.get("/api/tables/silver.n/rows").getInt("items[0].n"))
                    .isEqualTo(2);
            service.request()
                    .accept("application/json;q=0.5, text/csv")
                    .get(TABLE + "/rows")
                    .then()
                    .contentType("text/csv")
                    .body(startsWith("id,"), containsString("\r\n-1,"));
            assertThat(service.request().get(TABLE + "/rows?format=parquet").asString())
                    .startsWith("PAR1")
                    .endsWith("PAR1");
            byte[] upload = ("id\r\n" + "7\r\n".repeat(100_000)).getBytes(StandardCharsets.UTF_8);
            service.request()
                    .multiPart("file", "t.csv", upload)
                    .post(TABLE + "/data")
                    .then()
                    .statusCode(200)
                    .body("steps[0].rows.inserted", equalTo(100_000));
            service.request()
                    .multiPart("a", "a.csv", upload)
                    .multiPart("b", "b.csv", upload)
                    .post(TABLE + "/data")
                    .then()
                    .statusCode(400);
            service.request().get(TABLE + "/rows?format=csv&limit=1").then().statusCode(400);
            service.request().get(TABLE + "/rows?format=xlsx").then().statusCode(400);
        }
    }
}
