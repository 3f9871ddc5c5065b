package io.smelter.testing;

import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The SQL Server that the environment names, on which each test makes a database with the settings that it names too. */
public final class TestServer {
    private static final Pattern DATABASE = Pattern.compile(";databaseName=(smelter_test_\\w+)");

    /** The collation of the databases. Without it, they have the server's. */
    public static final Optional<String> COLLATION = setting("COLLATION");

    /** Whether the databases have read committed snapshot: on or off. Without it, they have the server's default. */
    public static final Optional<String> SNAPSHOT = setting("SNAPSHOT");

    private TestServer() {}

    private static Optional<String> setting(String name) {
        return Optional.ofNullable(System.getenv("SMELTER_TEST_SQLSERVER_" + name))
                .filter(value -> !value.isBlank());
    }

    private static String url() {
        return System.getenv(TestEngine.URL_VARIABLE).replaceAll("(?i);database(Name)?=[^;]*|;$", "");
    }

    public static String createDatabase() {
        String name =
                "smelter_test_" + Long.toHexString(ThreadLocalRandom.current().nextLong() >>> 24);
        // A server may refuse while it makes a database for another test run.
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(() -> query("create database " + name
                        + COLLATION.map(" collate "::concat).orElse("")));
        SNAPSHOT.ifPresent(state -> query("alter database " + name + " set read_committed_snapshot " + state));
        return url() + ";databaseName=" + name;
    }

    public static void dropDatabase(String warehouse) {
        Matcher name = DATABASE.matcher(warehouse);
        if (name.find()) {
            dropWhenUnused("database " + name.group(1));
        }
    }

    /** The server takes a moment to notice that the test's connections have closed. */
    static void dropWhenUnused(String object) {
        await().pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> query("drop " + object));
    }

    static boolean isStandIn() {
        return System.getenv(TestEngine.URL_VARIABLE) != null
                && query("select @@version").contains("Babelfish");
    }

    private static String query(String sql) {
        try (Connection connection = DriverManager.getConnection(url());
                Statement statement = connection.createStatement()) {
            return statement.execute(sql) ? firstValue(statement.getResultSet()) : "";
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    private static String firstValue(ResultSet results) throws SQLException {
        return results.next() ? results.getString(1) : "";
    }
}
