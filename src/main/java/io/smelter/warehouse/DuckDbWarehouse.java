package io.smelter.warehouse;

import static java.util.stream.Collectors.joining;

import io.smelter.app.Options;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** The embedded engine. */
final class DuckDbWarehouse extends Warehouse {
    private static final DuckDbDialect DIALECT = new DuckDbDialect();

    /** Keeps the database open, and the file locked, while the pool is empty. */
    private final DuckDBConnection keeper;

    private final @Nullable Checkpoints checkpoints;

    private DuckDbWarehouse(
            String url, Properties properties, DuckDBConnection keeper, @Nullable Path file, Options options) {
        super(DIALECT, options, pool -> {
            var factory = pool.connectionValidator(DuckDbWarehouse::isOpen)
                    .connectionFactoryConfiguration()
                    .connectionProviderClass(DuckDBDriver.class)
                    .jdbcUrl(url);
            properties.stringPropertyNames().forEach(name -> factory.jdbcProperty(name, properties.getProperty(name)));
        });
        this.keeper = keeper;
        this.checkpoints = file == null ? null : new Checkpoints(file, this);
    }

    static DuckDbWarehouse at(@Nullable Path file, Options options) {
        String name = "smelter-" + UUID.randomUUID();
        String url = "jdbc:duckdb:" + (file == null ? ":memory:" + name : file);
        Properties properties = new Properties();
        properties.setProperty("autoinstall_known_extensions", "false");
        properties.setProperty(DuckDBDriver.JDBC_STREAM_RESULTS, "true");
        try {
            if (file != null) {
                Files.createDirectories(file.getParent());
            }
            DuckDBConnection keeper = (DuckDBConnection) new DuckDBDriver().connect(url, properties);
            try (Statement statement = keeper.createStatement()) {
                if (options.spill() != null && file == null) {
                    statement.execute("set temp_directory = "
                            + DIALECT.text(options.spill().toString()));
                } else if (options.spill() != null) {
                    removeSpilled(Path.of(file + ".tmp"));
                }
                statement.execute(settings(options));
            } catch (SQLException | IOException e) {
                keeper.close();
                throw e;
            }
            return new DuckDbWarehouse(url, properties, keeper, file, options);
        } catch (IOException e) {
            throw new Failure(
                    "The folder of the warehouse " + file + " cannot be written: " + e
                            + ". Choose another with --warehouse.",
                    e);
        } catch (SQLException e) {
            throw cannotOpen(file, DIALECT.explain(e));
        }
    }

    /** What a killed process had spilled may hold values that were yet to be masked. */
    private static void removeSpilled(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                for (Path spilled : files.filter(
                                each -> each.getFileName().toString().startsWith("duckdb_temp_"))
                        .toList()) {
                    Files.delete(spilled);
                }
            }
        }
    }

    private static boolean isOpen(Connection connection) {
        try {
            return !connection.isClosed();
        } catch (SQLException e) {
            return false;
        }
    }

    private static String settings(Options options) {
        // Asking for a table that is not there must not end the transaction.
        String sql = "set global TimeZone = 'UTC';"
                + " set global default_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE';"
                + Checkpoints.SETTING;
        if (options.memory() != null) {
            sql += " set memory_limit = " + DIALECT.text(options.memory()) + ";";
        }
        if (!options.readable().isEmpty()) {
            sql += " set allowed_directories = ["
                    + options.readable().stream()
                            .map(folder -> DIALECT.text(
                                    folder.toAbsolutePath().normalize().toString()))
                            .collect(joining(", "))
                    + "]; set enable_external_access = false;";
        }
        return sql;
    }

    private static Failure cannotOpen(@Nullable Path file, SqlFailure failure) {
        if (!failure.getMessage().matches("(?s).*(Could not set lock|used by another process).*")) {
            return new Failure("The warehouse " + file + " cannot be opened. " + failure.getMessage(), failure);
        }
        Matcher holder = Pattern.compile("PID \\d+").matcher(failure.getMessage());
        return new WarehouseInUse(
                "The warehouse " + file + " is held by another process"
                        + (holder.find() ? " (" + holder.group() + ")" : "")
                        + ", and only one can have it open. If that is a running 'smelter serve', use its HTTP API"
                        + " (curl -X POST localhost:8080/api/runs); otherwise stop it, or choose another --warehouse.",
                failure);
    }

    @Override
    Connection connect() throws SQLException {
        return keeper.duplicate();
    }

    @Override
    public Optional<Session> separateIntake() {
        return Optional.empty();
    }

    @Override
    public void tidy() {
        Optional.ofNullable(checkpoints).ifPresent(Checkpoints::takeIfDue);
    }

    @Override
    public boolean isShared() {
        return false;
    }

    @Override
    public void close() {
        super.close();
        try {
            keeper.close();
        } catch (SQLException e) {
            throw DIALECT.explain(e);
        }
    }
}
