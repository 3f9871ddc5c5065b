package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Settings;
import java.io.File;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** The JDBC drivers: those that the application brings, and those in the folder that the launcher names. */
final class Drivers {
    private static final String FOLDER_PROPERTY = "smelter.drivers";
    /** One for the life of the process: a driver's native library can be loaded only once. */
    private static final ClassLoader LOADER = new URLClassLoader(jars(), Drivers.class.getClassLoader());

    private Drivers() {}

    static Driver of(Settings.Connection connection) throws SQLException {
        try {
            for (Driver driver : ServiceLoader.load(Driver.class, LOADER)) {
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

    private static URL[] jars() {
        File[] jars = Optional.ofNullable(System.getProperty(FOLDER_PROPERTY))
                .map(folder ->
                        new File(folder).listFiles(file -> fold(file.getName()).endsWith(".jar")))
                .orElse(new File[0]);
        return Stream.of(jars).sorted().map(Drivers::url).toArray(URL[]::new);
    }

    private static URL url(File jar) {
        try {
            return jar.toURI().toURL();
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}
