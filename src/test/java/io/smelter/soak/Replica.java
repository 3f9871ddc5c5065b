package io.smelter.soak;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import io.smelter.sql.Json;
import io.smelter.testing.Launcher;
import io.smelter.testing.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Optional;
import java.util.regex.Pattern;

/** A service that may be killed at any moment, and a client light enough for hundreds of threads. */
final class Replica implements AutoCloseable {
    private static final Pattern LISTENING = Pattern.compile("Listening on (http://\\S+)");
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    record Answer(int status, Optional<String> retryAfter, String body) {
        JsonNode json() {
            return Json.read(body, new TypeReference<>() {});
        }
    }

    private final Launcher launcher;
    private volatile String address;

    Replica(ProcessBuilder command) {
        launcher = Launcher.start(command);
    }

    static ProcessBuilder command(Sandbox sandbox) {
        return Launcher.command(sandbox, "serve", "--port", "0");
    }

    Replica awaitStart() {
        address = launcher.awaitLog(LISTENING.pattern()).group(1);
        return this;
    }

    long pid() {
        return launcher.pid();
    }

    String log() {
        return launcher.log();
    }

    Launcher.Result stop() {
        return launcher.stop();
    }

    Answer get(String path) {
        return send(HttpRequest.newBuilder(), path);
    }

    Answer post(String path, String body, String... headers) {
        HttpRequest.Builder request = HttpRequest.newBuilder().POST(HttpRequest.BodyPublishers.ofString(body));
        return send(headers.length == 0 ? request : request.headers(headers), path);
    }

    /** Throws {@link UncheckedIOException} where the service is not there. */
    private Answer send(HttpRequest.Builder request, String path) {
        try {
            if (address == null) {
                address = LISTENING
                        .matcher(log())
                        .results()
                        .findFirst()
                        .orElseThrow(() -> new IOException("It is not listening yet"))
                        .group(1);
            }
            HttpResponse<String> response =
                    CLIENT.send(request.uri(URI.create(address + path)).build(), HttpResponse.BodyHandlers.ofString());
            return new Answer(response.statusCode(), response.headers().firstValue("Retry-After"), response.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** As by kill -9. */
    @Override
    public void close() {
        launcher.close();
    }
}
