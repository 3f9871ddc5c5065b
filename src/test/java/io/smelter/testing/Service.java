package io.smelter.testing;

import static org.awaitility.Awaitility.await;

import io.restassured.RestAssured;
import io.restassured.path.json.JsonPath;
import io.restassured.specification.RequestSpecification;
import io.smelter.control.Status;
import java.time.Duration;
import java.util.List;

/** {@code smelter serve} on a free port. It boots in the background, and its first use waits for it. */
public final class Service implements AutoCloseable {
    private final Launcher launcher;
    private volatile int port;

    public Service(Sandbox sandbox, String... flags) {
        ProcessBuilder command = Launcher.command(sandbox, "serve", "--port", "0");
        command.command().addAll(List.of(flags));
        launcher = Launcher.start(command);
    }

    public int port() {
        if (port == 0) {
            port = Integer.parseInt(
                    launcher.awaitLog("Listening on http://127.0.0.1:(\\d+)").group(1));
        }
        return port;
    }

    /** URLs are sent as they are written, so that a {@code next} link can be followed. */
    public RequestSpecification request() {
        return RestAssured.given().baseUri("http://127.0.0.1").port(port()).urlEncodingEnabled(false);
    }

    /** Requires a 200. */
    public JsonPath get(String path) {
        return request().get(path).then().statusCode(200).extract().jsonPath();
    }

    /** Starts a run without waiting, and gives its location. */
    public String start(String path) {
        return request().post(path).then().statusCode(202).extract().header("Location");
    }

    /** Polls a run until it has ended. */
    public JsonPath awaitEnd(String location) {
        return await().atMost(Duration.ofMinutes(3))
                .until(
                        () -> get(location),
                        run -> Status.of(run.getString("status")).isFinished());
    }

    public String log() {
        return launcher.log();
    }

    /** Stops it as an operator would, and requires a log with no stack trace. */
    @Override
    public void close() {
        try (launcher) {
            launcher.stop();
        }
    }
}
