package io.smelter.warehouse.duckdb;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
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

    /** Opens the file, or a database in memory if there is none. */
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
                    ErrorCode.INVALID_SETTING.with(
                            "The folder of the warehouse {} cannot be written: {}. Choose another with --warehouse.",
                            safe(file),
                            safe(e)),
                    e);
        } catch (SQLException e) {
            throw cannotOpen(file, DIALECT.errors().classify(e));
        }
    }

    /** Deletes what a killed process had spilled to disk, which may hold values that were yet to be masked. */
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
            return new Failure(
                    failure.error()
                            .map(cause -> Message.of("The warehouse {} cannot be opened. {}", safe(file), cause)),
                    failure);
        }
        Matcher holder = Pattern.compile("PID \\d+").matcher(failure.getMessage());
        return new WarehouseInUse(
                Message.of(
                        "The warehouse {} is held by another process{}, and only one can have it open. If that is a running 'smelter serve', use its HTTP API (curl -X POST localhost:8080/api/runs); otherwise stop it, or choose another --warehouse.",
                        safe(file),
                        safe(holder.find() ? " (" + holder.group() + ")" : "")),
                failure);
    }

    String url() {
        return url;
    }

    Connection connect() throws SQLException {
        return keeper.duplicate();
    }

    /** Says whether DuckDB refuses all work until it is opened again, as it does after a checkpoint on a full disk. */
    synchronized boolean isInvalidated() {
        try (Statement statement = keeper.createStatement()) {
            statement.execute("select 1");
            return false;
        } catch (SQLException e) {
            return file != null;
        }
    }

    /** Opens the database again, retrying until every other connection has closed. The log restores all commits. */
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
            throw DIALECT.errors().classify(e);
        }
    }
}
