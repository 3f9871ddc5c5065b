package io.smelter.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.smelter.testing.Launcher;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A body that is half received may hold values that are yet to be masked. */
class KilledPushIT {
    private static final String DATA = "/api/tables/bronze.t/data";

    private static List<Path> bodiesIn(Path temporary) throws IOException {
        try (Stream<Path> files = Files.walk(temporary)) {
            return files.filter(file -> file.toString().contains("smelter-spool-") && Files.isRegularFile(file))
                    .filter(file -> file.toFile().length() > 0)
                    .toList();
        }
    }

    @Test
    void theNextStartRemovesTheBodyAndItsKeyIsFree(@TempDir Path folder) throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("temporary"));
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.variable("JAVA_OPTS", "-Djava.io.tmpdir=" + temporary)
                    .project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}");
            // Closing a launcher kills it.
            try (Socket client = new Socket();
                    Launcher killed = Launcher.start(Launcher.command(sandbox, "serve", "--port", "0"))) {
                int port = Integer.parseInt(
                        killed.awaitLog("Listening on http://127.0.0.1:(\\d+)").group(1));
                client.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
                client.getOutputStream()
                        .write(("POST " + DATA + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n"
                                        + "Idempotency-Key: a\r\nContent-Length: 100\r\n\r\nid\n99\n")
                                .getBytes(UTF_8));
                await().atMost(Duration.ofMinutes(1))
                        .until(() -> !bodiesIn(temporary).isEmpty());
            }
            List<Path> left = bodiesIn(temporary);
            assertThat(left).singleElement().satisfies(body -> assertThat(body).hasContent("id\n99\n"));

            try (Service service = new Service(sandbox)) {
                service.request()
                        .contentType("text/csv")
                        .header("Idempotency-Key", "a")
                        .body("id\n1\n")
                        .post(DATA)
                        .then()
                        .statusCode(200);
                assertThat(left.get(0).getParent()).doesNotExist();
            }
            assertThat(sandbox.rows("select id from bronze.t")).containsExactly("1");
        }
    }
}
