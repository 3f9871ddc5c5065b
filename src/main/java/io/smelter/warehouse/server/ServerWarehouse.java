package io.smelter.warehouse.server;

import static io.smelter.error.Message.safe;

import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.smelter.app.Options;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.duckdb.DuckDbWarehouse;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A warehouse on a server, with a DuckDB in memory beside it for parsing files. */
public class ServerWarehouse extends Warehouse {
    /** How long a login, or a statement on the control tables, may go without an answer. */
    public static final Duration TIME_TO_ANSWER = Duration.ofMillis(NetworkTimeouts.MILLIS_TO_ANSWER);

    /**
     * How to connect.
     *
     * @param properties the driver's settings, whose socket time-out is {@link #TIME_TO_ANSWER}
     * @param initialSql what each pooled connection runs first
     * @param longWorkTimeout the time-out for loads and users' statements; zero for none
     */
    public record Login(Driver driver, String url, Properties properties, String initialSql, Duration longWorkTimeout) {
        public Connection connect() throws SQLException {
            return driver.connect(url, properties);
        }
    }

    private final Login login;
    private final Options options;
    private final NetworkTimeouts timeouts;
    private @Nullable Warehouse intake;

    public ServerWarehouse(Dialect dialect, Login login, Options options) {
        this(dialect, login, options, new NetworkTimeouts());
    }

    private ServerWarehouse(Dialect dialect, Login login, Options options, NetworkTimeouts timeouts) {
        super(dialect, options, pool -> {
            var factory = pool.connectionValidator(timeouts::answers)
                    .acquisitionTimeout(TIME_TO_ANSWER)
                    .exceptionSorter(dialect.errors()::isConnectionLost)
                    .connectionFactoryConfiguration()
                    .connectionProviderClass(login.driver().getClass())
                    .initialSql(login.initialSql())
                    .jdbcUrl(login.url());
            for (String name : login.properties().stringPropertyNames()) {
                String value = login.properties().getProperty(name);
                // Agroal refuses a login among the other properties.
                switch (name) {
                    case "user" -> factory.principal(new NamePrincipal(value));
                    case "password" -> factory.credential(new SimplePassword(value));
                    default -> factory.jdbcProperty(name, value);
                }
            }
        });
        this.login = login;
        this.options = options;
        this.timeouts = timeouts;
    }

    /** Gives the driver's settings for the login that is given beside a URL. */
    public static Properties credentials(Address.Server address) {
        Properties properties = new Properties();
        Optional.ofNullable(address.user()).ifPresent(user -> properties.setProperty("user", user));
        Optional.ofNullable(address.password()).ifPresent(password -> properties.setProperty("password", password));
        return properties;
    }

    public static Failure cannotConnect(Address address, SqlFailure cause) {
        return new Failure(
                cause.error().map(words -> Message.of("Cannot connect to {}. {}", safe(address), words)), null);
    }

    @Override
    protected Connection connect() throws SQLException {
        return withLongTimeout(login.connect());
    }

    protected Connection withLongTimeout(Connection connection) throws SQLException {
        NetworkTimeouts.limit(connection, (int) login.longWorkTimeout().toMillis());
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
            withLongTimeout(session.unwrap(Connection.class));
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
