package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.restassured.path.json.JsonPath;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** What the benchmarks share. They check results and print ratios; none fails for being slow. */
final class Bench {
    private Bench() {}

    static Sandbox sandbox(TestEngine engine, Path folder) {
        return new Sandbox(engine, folder).variable("JAVA_OPTS", "-Xmx512m");
    }

    /** One request to the service, which must succeed. */
    static JsonPath load(Service service, String options) {
        return service.request()
                .body(options)
                .post("/api/runs?wait=1h")
                .then()
                .log()
                .ifValidationFails()
                .statusCode(200)
                .extract()
                .jsonPath();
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
        try (Statement statement = connection.createStatement();
                ResultSet results = statement.executeQuery(sql)) {
            assertThat(results.next()).isTrue();
            return results.getLong(1);
        }
    }
}
