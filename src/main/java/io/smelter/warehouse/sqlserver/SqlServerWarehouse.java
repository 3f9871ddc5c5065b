package io.smelter.warehouse.sqlserver;

import static io.smelter.sql.Names.fold;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.server.ServerWarehouse;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;

/** Opens a warehouse on SQL Server or Azure SQL. */
public final class SqlServerWarehouse {
    /** Any error ends the transaction, and row counts are reported, whatever the server's defaults. */
    private static final String SETTINGS = "set xact_abort on; set nocount off; set arithabort on";

    private static final String SOCKET_TIMEOUT = "socketTimeout";

    private SqlServerWarehouse() {}

    public static Warehouse open(Address.Server address, Warehouse.Options options) {
        Dialect dialect = new SqlServerDialect();
        Properties properties = ServerWarehouse.credentials(address);
        // In binary, dates and times are quicker, and no setting of the server's can misread them.
        properties.setProperty("sendTemporalDataTypesAsStringForBulkCopy", "false");
        // A URL that turns this off would lose the non-Latin text of the stored project and of every param.
        properties.setProperty("sendStringParametersAsUnicode", "true");
        // Properties override the URL, so these are set only where it is silent.
        Map.of("applicationName", "Smelter", "loginTimeout", "10", "connectRetryCount", "0")
                .forEach((name, value) -> {
                    if (!fold(address.url()).contains(fold(name))) {
                        properties.setProperty(name, value);
                    }
                });
        // The login's own time-out does not cover a port that accepts and then says nothing.
        properties.setProperty(SOCKET_TIMEOUT, String.valueOf(ServerWarehouse.TIME_TO_ANSWER.toMillis()));
        try {
            ServerWarehouse.Login login = new ServerWarehouse.Login(
                    new SQLServerDriver(), address.url(), properties, SETTINGS, socketTimeoutOf(address.url()));
            ServerWarehouse.connectFirst(address, login, dialect, new SqlServerErrors()::isOutage, options)
                    .close();
            return new ServerWarehouse(dialect, new SqlServerLocking(), login, options);
        } catch (SQLException e) {
            throw ServerWarehouse.cannotConnect(address, dialect.errors().classify(e));
        }
    }

    private static Duration socketTimeoutOf(String url) throws SQLException {
        return Arrays.stream(new SQLServerDriver().getPropertyInfo(url, new Properties()))
                .filter(property -> property.name.equals(SOCKET_TIMEOUT))
                .map(property -> property.value)
                .filter(millis -> millis.matches("\\d{1,9}"))
                .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
                .findFirst()
                .orElse(Duration.ZERO);
    }
}
