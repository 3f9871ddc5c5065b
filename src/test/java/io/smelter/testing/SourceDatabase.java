package io.smelter.testing;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** A database that a test fills, and that Smelter reads. Each call has a connection of its own. */
public record SourceDatabase(String url) {

    /** An entry for {@code smelter.yaml} that calls it {@code erp}, with any more keys after its URL. */
    public String settings(String... keys) {
        return Stream.concat(Stream.of("url: \"" + url + "\""), Stream.of(keys))
                .collect(joining(", ", "connections: {erp: {", "}}\n"));
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url);
    }

    public SourceDatabase execute(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
            return this;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Runs a statement in a transaction that stays open until the caller ends it. */
    public Connection begin(String sql) throws SQLException {
        Connection connection = connect();
        connection.setAutoCommit(false);
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
        return connection;
    }

    public String value(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet results = statement.executeQuery(sql)) {
            return results.next() ? results.getString(1) : "";
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }
}
