package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Settings;
import io.smelter.warehouse.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.LoggerFactory;

/** Opens a source's connection, so that a server that never answers cannot hold a load for ever. */
final class Login {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    /** How long a query may take to give its next rows. The URL's socketTimeout overrides it. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    private Login() {}

    /** Logs in on a thread of its own, because JDBC cannot cancel a login, and not every driver times one out. */
    static Connection to(Settings.Connection definition, Session load) {
        CompletableFuture<Connection> login = new CompletableFuture<>();
        Thread thread = new Thread(() -> complete(login, definition), "smelter-login-" + definition.name());
        thread.setDaemon(true);
        thread.start();
        try {
            for (long second = 0; second < PATIENCE.toSeconds(); second++) {
                try {
                    return login.get(1, TimeUnit.SECONDS);
                } catch (TimeoutException e) {
                    load.requireNotCancelled();
                }
            }
            throw new Failure(
                    ErrorCode.CONNECTION_FAILED,
                    "The connection '{}' cannot be reached: the server has not answered in {} minutes.",
                    safe(definition.name()),
                    safe(PATIENCE.toMinutes()));
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Failure failure
                    ? failure
                    : new SourceErrors(definition)
                            .unreachable(
                                    e.getCause() instanceof SQLException error
                                            ? error
                                            : new SQLException(e.getCause()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure(ErrorCode.CANCELLED.with("The load was stopped."), e);
        } finally {
            login.cancel(false);
        }
    }

    private static void complete(CompletableFuture<Connection> login, Settings.Connection definition) {
        try {
            Vendor vendor = Vendor.of(definition);
            Connection connection =
                    Drivers.of(definition).connect(vendor.url(definition.url()), properties(definition));
            boolean isTaken = false;
            try {
                prepare(connection, vendor);
                isTaken = login.complete(connection);
            } finally {
                if (!isTaken) {
                    connection.close();
                }
            }
        } catch (SQLException | RuntimeException | LinkageError e) {
            login.completeExceptionally(e);
        }
    }

    private static Properties properties(Settings.Connection definition) {
        Properties properties = new Properties();
        properties.putAll(Vendor.of(definition).properties());
        Optional.ofNullable(definition.user()).ifPresent(user -> properties.setProperty("user", user));
        Optional.ofNullable(definition.password()).ifPresent(password -> properties.setProperty("password", password));
        return properties;
    }

    private static void prepare(Connection connection, Vendor vendor) throws SQLException {
        try {
            if (connection.getNetworkTimeout() == 0) {
                connection.setNetworkTimeout(Runnable::run, (int) LONGEST_SILENCE.toMillis());
            }
        } catch (SQLFeatureNotSupportedException | AbstractMethodError e) {
            LoggerFactory.getLogger(Login.class).debug("The driver has no network timeout", e);
        }
        Optional<String> setup = vendor.sessionSetup(LONGEST_SILENCE);
        if (setup.isPresent()) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(setup.get());
            }
        }
        // PostgreSQL's driver streams only inside a transaction.
        if (connection.getMetaData().supportsTransactions()) {
            connection.setAutoCommit(false);
        }
    }
}
