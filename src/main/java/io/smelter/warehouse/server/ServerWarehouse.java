package io.smelter.warehouse.server;

import static io.smelter.error.Message.safe;

import io.agroal.api.security.NamePrincipal;
import io.agroal.api.security.SimplePassword;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Locking;
import io.smelter.warehouse.OutageWait;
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
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A warehouse on a server, with a DuckDB in memory beside it for parsing files. */
public class ServerWarehouse extends Warehouse {
    /** How long a login, or a statement on the control tables, may go without an answer. */
    public static final Duration TIME_TO_ANSWER = Duration.ofMillis(NetworkTimeouts.MILLIS_TO_ANSWER);

    /** How long a statement on the control tables waits for a lock. It is short enough not to look like a lost connection. */
    private static final Duration TIME_TO_LOCK = Duration.ofSeconds(10);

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
    private final Locking locking;
    private final Options options;
    private final NetworkTimeouts timeouts;
    private @Nullable Warehouse intake;

    public ServerWarehouse(Dialect dialect, Locking locking, Login login, Options options) {
        this(dialect, locking, login, options, new NetworkTimeouts());
    }

    private ServerWarehouse(Dialect dialect, Locking locking, Login login, Options options, NetworkTimeouts timeouts) {
        super(dialect, options, pool -> {
            String lockTimeout = locking.timeout(TIME_TO_LOCK);
            var factory = pool.connectionValidator(connection -> timeouts.answers(connection, lockTimeout))
                    .acquisitionTimeout(TIME_TO_ANSWER)
                    .exceptionSorter(dialect.errors()::isConnectionLost)
                    .connectionFactoryConfiguration()
                    .connectionProviderClass(login.driver().getClass())
                    .initialSql(login.initialSql() + "; " + lockTimeout)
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
        this.locking = locking;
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

    /**
     * Opens the first connection, and waits for a database that is failing over, starting or paused.
     *
     * @param isOutage tells such an error from that of a wrong address or login, which no wait would fix
     * @throws Failure with the cause and the remedy
     */
    public static Connection connectFirst(
            Address address, Login login, Dialect dialect, Predicate<SQLException> isOutage, Options options) {
        OutageWait wait = new OutageWait(options.outageWait(), () -> false);
        while (true) {
            try {
                return login.connect();
            } catch (SQLException e) {
                SqlFailure failure = dialect.errors().classify(e);
                if (!isOutage.test(e) || !wait.pause(failure)) {
                    throw cannotConnect(address, failure);
                }
            }
        }
    }

    public static Failure cannotConnect(Address address, SqlFailure cause) {
        return new Failure(
                cause.error().map(words -> Message.of("Cannot connect to {}. {}", safe(address), words)), null);
    }

    @Override
    protected Locking locking() {
        return locking;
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
        try {
            allowLong(session);
            session.allowLockWaits();
            return session;
        } catch (SqlFailure e) {
            session.close();
            throw e;
        }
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
