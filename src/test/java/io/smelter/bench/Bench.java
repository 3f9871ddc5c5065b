package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import io.smelter.testing.Launcher;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.math.BigDecimal;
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

    static {
        DRIVER_LOG.setLevel(Level.WARNING);
    }

    private Bench() {}

    static Sandbox sandbox(TestEngine engine, Path folder) {
        return new Sandbox(engine, folder).variable("JAVA_OPTS", "-Xmx512m");
    }

    /** One request to the service, which must succeed. */
    static JsonPath load(Service service, String options) {
        return succeeded(service.request().body(options).post("/api/runs?wait=1h"));
    }

    static JsonPath succeeded(Response answer) {
        return answer.then().log().ifValidationFails().statusCode(200).extract().jsonPath();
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
