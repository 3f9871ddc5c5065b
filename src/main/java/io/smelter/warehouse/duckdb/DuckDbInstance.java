package io.smelter.warehouse.duckdb;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Failure;
import io.smelter.warehouse.Retry;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.WarehouseInUse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One open DuckDB database, with Smelter's settings. */
final class DuckDbInstance {
    static final DuckDbDialect DIALECT = new DuckDbDialect();
    static final Map<String, String> PROPERTIES =
            Map.of("autoinstall_known_extensions", "false", DuckDBDriver.JDBC_STREAM_RESULTS, "true");

    private static final Logger LOG = LoggerFactory.getLogger(DuckDbInstance.class);
    private static final int RETRIES_TO_REOPEN = 19;

    private final @Nullable Path file;
    private final String url;
    private final Warehouse.Options options;

    /** Keeps the database open, and the file locked, while the pool is empty. */
    private volatile DuckDBConnection keeper;

    /** With no file, it is in memory. */
    DuckDbInstance(@Nullable Path file, Warehouse.Options options) {
        this.file = file;
        this.url = "jdbc:duckdb:" + (file == null ? ":memory:smelter-" + UUID.randomUUID() : file);
        this.options = options;
        this.keeper = open(file, url, options);
    }

    private static DuckDBConnection open(@Nullable Path file, String url, Warehouse.Options options) {
        Properties properties = new Properties();
        properties.putAll(PROPERTIES);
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
            return keeper;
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

    private static String settings(Warehouse.Options options) {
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

    String url() {
        return url;
    }

    Connection connect() throws SQLException {
        return keeper.duplicate();
    }

    /** After a checkpoint has failed, as on a full disk, DuckDB refuses all work until it is opened again. */
    synchronized boolean isGivenUp() {
        try (Statement statement = keeper.createStatement()) {
            statement.execute("select 1");
            return false;
        } catch (SQLException e) {
            return file != null;
        }
    }

    /** Works only once every other connection is closed, which is given a moment. The log brings back all commits. */
    synchronized void reopen() {
        close();
        Retry retry = new Retry(attempt -> Duration.ofMillis(50), () -> false);
        while (true) {
            try {
                keeper = open(file, url, options);
                LOG.warn("The warehouse was opened again after an error; nothing that was committed is lost");
                return;
            } catch (Failure e) {
                if (!retry.isWithin(RETRIES_TO_REOPEN)) {
                    throw e;
                }
                retry.awaitNext();
            }
        }
    }

    void close() {
        try {
            keeper.close();
        } catch (SQLException e) {
            throw DIALECT.explain(e);
        }
    }
}
