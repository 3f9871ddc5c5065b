package io.smelter.warehouse.postgres;

import static io.smelter.error.Message.safe;

import io.smelter.app.Options;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.server.ServerWarehouse;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Logger;
import org.postgresql.Driver;

/** A warehouse on PostgreSQL 15 or later. */
public final class PostgresWarehouse extends ServerWarehouse {
    private static final int OLDEST_VERSION = 15;

    /**
     * Makes sessions the same whatever the server's defaults. Compiling the long expressions of a load costs more than it
     * saves. The last settings have the server notice a process that was killed, and free its locks.
     */
    private static final String SETTINGS = """
            set TimeZone = 'UTC'; set standard_conforming_strings = on; set extra_float_digits = 3;
            set default_transaction_isolation = 'read committed'; set jit = off; set tcp_keepalives_idle = 60;
            do $$ begin set client_connection_check_interval = '2s'; exception when invalid_parameter_value then end $$""";

    private final Login login;

    private PostgresWarehouse(Dialect dialect, Login login, Options options) {
        super(dialect, new PostgresLocking(), login, options);
        this.login = login;
    }

    public static Warehouse open(Address.Server address, Options options) {
        // The driver's own log would quote a URL that it cannot read.
        Logger.getLogger(Driver.class.getName()).setUseParentHandlers(false);
        Properties stated = Driver.parseURL(address.url(), null);
        if (stated == null) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "The URL of {} cannot be read. Check its port, and write a % in a setting as %25.",
                    safe(address));
        }
        Properties properties = new Properties();
        properties.putAll(Map.of("ApplicationName", "Smelter", "tcpKeepAlive", "true"));
        // The driver lets a URL's settings win over properties, so they all go as properties.
        properties.putAll(stated);
        properties.putAll(credentials(address));
        properties.setProperty("socketTimeout", String.valueOf(TIME_TO_ANSWER.toSeconds()));
        // A statement that the server keeps prepared fails once a table that it reads has other columns.
        properties.setProperty("prepareThreshold", "0");
        String seconds = stated.getProperty("socketTimeout", "0");
        Login login = new Login(
                new Driver(),
                address.url().split("\\?", 2)[0],
                properties,
                SETTINGS,
                Duration.ofSeconds(seconds.matches("\\d{1,6}") ? Long.parseLong(seconds) : 0));
        Dialect dialect = new PostgresDialect(options.spill());
        boolean hasCitus;
        try (Connection connection = connectFirst(address, login, dialect, PostgresErrors::isOutage, options)) {
            int version = connection.getMetaData().getDatabaseMajorVersion();
            if (version < OLDEST_VERSION) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "{} is PostgreSQL {}. Smelter needs {} or later.",
                        safe(address),
                        version,
                        OLDEST_VERSION);
            }
            try (Statement statement = connection.createStatement();
                    ResultSet found = statement.executeQuery("select from pg_extension where extname = 'citus'")) {
                hasCitus = found.next();
            }
        } catch (SQLException e) {
            throw cannotConnect(address, dialect.errors().classify(e));
        }
        return new PostgresWarehouse(new PostgresDialect(options.spill(), hasCitus), login, options);
    }

    @Override
    protected Connection connect() throws SQLException {
        return prepared(super.connect());
    }

    /** Sends a batch as one message, which the server parses whole before it runs any of it. */
    @Override
    public Session scriptSession() {
        Properties properties = new Properties();
        properties.putAll(login.properties());
        properties.setProperty("preferQueryMode", "extendedForPrepared");
        try {
            return sessionOn(prepared(withLongTimeout(login.driver().connect(login.url(), properties))));
        } catch (SQLException e) {
            throw dialect().errors().classify(e);
        }
    }

    private static Connection prepared(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(SETTINGS);
            return connection;
        } catch (SQLException e) {
            connection.close();
            throw e;
        }
    }
}
