package io.smelter.warehouse.sqlserver;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.smelter.app.Options;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.duckdb.DuckDbWarehouse;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** SQL Server or Azure SQL, with a DuckDB in memory beside it for parsing files. */
public final class SqlServerWarehouse extends Warehouse {
    private static final SqlServerDialect DIALECT = new SqlServerDialect();
    /** Any error ends the transaction, and row counts are reported, whatever the server's defaults. */
    private static final String SETTINGS = "set xact_abort on; set nocount off; set arithabort on";

    private static final String SOCKET_TIMEOUT = "socketTimeout";

    private final String url;
    private final Properties properties;
    private final Options options;
    private final NetworkTimeouts timeouts;

    /** The limit for loads and users' statements: the URL's, if it has one. */
    private final int millisOfLongWork;

    private @Nullable Warehouse intake;

    private SqlServerWarehouse(
            String url, Properties properties, Options options, NetworkTimeouts timeouts, int millisOfLongWork) {
        super(DIALECT, options, pool -> {
            var factory = pool.connectionValidator(timeouts::answers)
                    .acquisitionTimeout(Duration.ofMillis(NetworkTimeouts.MILLIS_TO_ANSWER))
                    .exceptionSorter(SqlServerErrors::isConnectionLost)
                    .connectionFactoryConfiguration()
                    .connectionProviderClass(SQLServerDriver.class)
                    .initialSql(SETTINGS)
                    .jdbcUrl(url);
            for (String name : properties.stringPropertyNames()) {
                String value = properties.getProperty(name);
                // Agroal refuses a login among the other properties.
                switch (name) {
                    case "user" -> factory.principal(new NamePrincipal(value));
                    case "password" -> factory.credential(new SimplePassword(value));
                    default -> factory.jdbcProperty(name, value);
                }
            }
        });
        this.url = url;
        this.properties = properties;
        this.options = options;
        this.timeouts = timeouts;
        this.millisOfLongWork = millisOfLongWork;
    }

    public static SqlServerWarehouse open(Address.SqlServer address, Options options) {
        Properties properties = new Properties();
        Optional.ofNullable(address.user()).ifPresent(user -> properties.setProperty("user", user));
        Optional.ofNullable(address.password()).ifPresent(password -> properties.setProperty("password", password));
        // In binary, dates and times are quicker, and no setting of the server's can misread them.
        properties.setProperty("sendTemporalDataTypesAsStringForBulkCopy", "false");
        // Properties override the URL, so these are set only where it is silent.
        Map.of("applicationName", "Smelter", "loginTimeout", "10", "connectRetryCount", "0")
                .forEach((name, value) -> {
                    if (!fold(address.url()).contains(fold(name))) {
                        properties.setProperty(name, value);
                    }
                });
        try {
            int millisOfLongWork = socketTimeoutOf(address.url());
            // The login's own time-out does not cover a port that accepts and then says nothing.
            properties.setProperty(SOCKET_TIMEOUT, String.valueOf(NetworkTimeouts.MILLIS_TO_ANSWER));
            new SQLServerDriver().connect(address.url(), properties).close();
            return new SqlServerWarehouse(address.url(), properties, options, new NetworkTimeouts(), millisOfLongWork);
        } catch (SQLException e) {
            throw new Failure(
                    DIALECT.errors()
                            .classify(e)
                            .error()
                            .map(cause -> Message.of("Cannot connect to {}. {}", safe(address), cause)),
                    null);
        }
    }

    private static int socketTimeoutOf(String url) throws SQLException {
        return Arrays.stream(new SQLServerDriver().getPropertyInfo(url, new Properties()))
                .filter(property -> property.name.equals(SOCKET_TIMEOUT))
                .map(property -> property.value)
                .filter(millis -> millis.matches("\\d{1,9}"))
                .mapToInt(Integer::parseInt)
                .findFirst()
                .orElse(0);
    }

    @Override
    protected Connection connect() throws SQLException {
        Connection connection = new SQLServerDriver().connect(url, properties);
        NetworkTimeouts.limit(connection, millisOfLongWork);
        return connection;
    }

    @Override
    public Session session() {
        Session session = super.session();
        allowLong(session);
        return session;
    }

    @Override
    protected Session briefSession() {
        return super.session();
    }

    @Override
    public void allowLong(Session session) {
        try {
            NetworkTimeouts.limit(session.unwrap(Connection.class), millisOfLongWork);
        } catch (SQLException e) {
            session.close();
            throw session.failure(e);
        }
    }

    /** Fails fast just after a time-out, because these transactions queue for the dispatch lock. */
    @Override
    public <T> T transaction(Function<Session, T> work) {
        return timeouts.unlessJustTimedOut(() -> super.transaction(work));
    }

    @Override
    public synchronized Optional<Session> separateIntake() {
        if (intake == null) {
            intake = DuckDbWarehouse.at(null, options);
        }
        return Optional.of(intake.session());
    }

    @Override
    public synchronized void close() {
        super.close();
        Optional.ofNullable(intake).ifPresent(Warehouse::close);
    }
}
