package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.smelter.testing.Launcher;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.logging.Level;
import java.util.logging.Logger;

/** What the benchmarks share. They check results and print ratios; none fails for being slow. */
final class Bench {
    /** Held, so that its level lasts. Under the tests' log manager the driver would describe every packet it sends. */
    private static final Logger DRIVER_LOG = Logger.getLogger("com.microsoft.sqlserver");

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final ObjectMapper JSON = new ObjectMapper();

    static {
        DRIVER_LOG.setLevel(Level.WARNING);
    }

    private Bench() {}

    static Sandbox sandbox(TestEngine engine, Path folder) {
        return new Sandbox(engine, folder).variable("JAVA_OPTS", "-Xmx512m");
    }

    /** One request to the service, which must succeed. Returns the run. */
    static JsonNode load(Service service, String options) throws IOException, InterruptedException {
        return post(service, "/api/runs?wait=1h", "application/json", BodyPublishers.ofString(options));
    }

    /** By the JDK's client: REST Assured would add more time than some of the loads take. */
    static JsonNode post(Service service, String path, String type, HttpRequest.BodyPublisher body, String... headers)
            throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + service.port() + path))
                .header("Content-Type", type)
                .POST(body);
        for (int i = 0; i < headers.length; i += 2) {
            request.header(headers[i], headers[i + 1]);
        }
        HttpResponse<String> answer = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
        return JSON.readTree(answer.body());
    }

    /** How many rows of the run's first table had this outcome. */
    static int rows(JsonNode run, String outcome) {
        return run.requiredAt("/steps/0/rows/" + outcome).asInt();
    }

    /** One command, which must succeed. */
    static void command(Sandbox sandbox, String... arguments) {
        Launcher.Result result = Launcher.run(sandbox, arguments);
        assertThat(result.exit()).as(result.out() + result.err()).isZero();
    }

    static String script(String name) throws IOException {
        return Files.readString(Path.of("src/test/resources/bench", name));
    }

    static Connection duckDb(Path file) throws SQLException {
        return DriverManager.getConnection("jdbc:duckdb:" + file + ";autoinstall_known_extensions=false");
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    static long number(Connection connection, String sql) throws SQLException {
        return new BigDecimal(text(connection, sql)).longValueExact();
    }

    static String text(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet results = statement.executeQuery(sql)) {
            assertThat(results.next()).isTrue();
            return results.getString(1);
        }
    }
}
