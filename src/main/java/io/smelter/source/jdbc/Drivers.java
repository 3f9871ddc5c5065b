package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Settings;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Finds a JDBC driver on the class path, to which the launcher appends the drivers folder. */
final class Drivers {
    private Drivers() {}

    static Driver of(Settings.Connection connection) throws SQLException {
        try {
            for (Driver driver : ServiceLoader.load(Driver.class, Drivers.class.getClassLoader())) {
                if (driver.acceptsURL(connection.url())) {
                    return driver;
                }
            }
        } catch (ServiceConfigurationError | LinkageError e) {
            throw new Failure(
                    ErrorCode.DRIVER_MISSING.with(
                            "A jar in the drivers folder cannot be loaded: {}. Add the jars that it needs, or use a build for this Java.",
                            safe(e.getMessage())),
                    e);
        }
        throw new Failure(
                ErrorCode.DRIVER_MISSING,
                "No JDBC driver takes the jdbc:{}: URL of the connection '{}'. Correct the URL, or put the driver's jar into Smelter's drivers folder and restart.",
                safe(Vendor.scheme(connection)),
                safe(connection.name()));
    }
}
