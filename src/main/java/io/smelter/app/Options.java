package io.smelter.app;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ProjectEnvironment;
import io.smelter.run.plan.Projects;
import io.smelter.run.worker.RunnerOptions;
import io.smelter.source.spool.Spool;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How Smelter is started.
 *
 * @param environment the process's variables: those of {@code ${VAR}}, and Smelter's own
 * @param clock the source of the present time. It must tick in whole milliseconds, which every engine can store
 */
public record Options(Path project, Path data, Address warehouse, Map<String, String> environment, Clock clock) {
    private static final int DEFAULT_WORKERS = 4;
    private static final int DEFAULT_MOST_PUSHED_MEBIBYTES = 2048;
    private static final int DEFAULT_SECONDS_UNTIL_DEAD = 30;
    private static final int DEFAULT_SECONDS_TO_DRAIN = 20;
    private static final int DEFAULT_LONGEST_QUEUE = 200;

    /** Uses the system's clock. */
    public Options(Path project, Path data, Address warehouse, Map<String, String> environment) {
        this(project, data, warehouse, environment, Clock.tickMillis(ZoneOffset.UTC));
    }

    /**
     * Takes the project, the data folder and the warehouse each from its flag, or else its variable, or else its default.
     *
     * @throws Failure if the warehouse is neither a file nor a SQL Server URL
     */
    public static Options of(
            @Nullable String project,
            @Nullable String data,
            @Nullable String warehouse,
            Map<String, String> environment) {
        return new Options(
                Path.of(chosen(project, environment.get("SMELTER_PROJECT"), "sql")),
                Path.of(chosen(data, environment.get("SMELTER_DATA"), "datasets")),
                Address.parse(
                        chosen(warehouse, environment.get("SMELTER_WAREHOUSE"), ".smelter/warehouse.duckdb"),
                        environment.get("SMELTER_WAREHOUSE_USER"),
                        environment.get("SMELTER_WAREHOUSE_PASSWORD")),
                environment);
    }

    private static String chosen(@Nullable String flag, @Nullable String variable, String otherwise) {
        return flag != null ? flag : variable != null && !variable.isBlank() ? variable : otherwise;
    }

    public Options withClock(Clock other) {
        return new Options(project, data, warehouse, environment, other);
    }

    Projects projects() {
        return new Projects(project, data, projectEnvironment(), clock);
    }

    public ProjectEnvironment projectEnvironment() {
        return new ProjectEnvironment(warehouse.engine(), warehouse.database(), environment);
    }

    RunnerOptions runner(boolean isService, Spool spool) {
        return new RunnerOptions(
                isService,
                workers(),
                data,
                spool,
                Duration.ofSeconds(number("SMELTER_DEAD_AFTER_SECONDS", DEFAULT_SECONDS_UNTIL_DEAD)),
                isService ? drain() : Duration.ZERO,
                number("SMELTER_MAX_QUEUE", DEFAULT_LONGEST_QUEUE),
                firesSchedules());
    }

    /** How long a service that is told to stop lets its loads go on. */
    public Duration drain() {
        return Duration.ofSeconds(number("SMELTER_DRAIN_SECONDS", 0, DEFAULT_SECONDS_TO_DRAIN));
    }

    private boolean firesSchedules() {
        String word = chosen(null, environment.get("SMELTER_SCHEDULES"), "on");
        if (!word.matches("(?i)on|off")) {
            throw new Failure(ErrorCode.INVALID_SETTING, "SMELTER_SCHEDULES must be on or off, not '{}'.", safe(word));
        }
        return word.equalsIgnoreCase("on");
    }

    /** Gives engine settings that let SQL read no files but those in the data folder and the spool. */
    public Warehouse.Options engine(Spool spool) {
        return engine(List.of(realDataFolder(), spool.folder()), spool.folder().resolve("duckdb"));
    }

    /** Gives engine settings for the user's own statements, which may read any file. */
    Warehouse.Options unconfinedEngine() {
        return engine(List.of(), null);
    }

    private Warehouse.Options engine(List<Path> readable, @Nullable Path spill) {
        String memory = environment.get("SMELTER_DUCKDB_MEMORY");
        if (memory != null && !memory.matches("(?i)\\d+(\\.\\d+)? ?[MGT]i?B")) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "SMELTER_DUCKDB_MEMORY must be a size such as 512MB or 2GB, not '{}'.",
                    safe(memory));
        }
        // Each worker gets two connections, which it needs to save a failed load's rejects. The rest answer requests.
        return new Warehouse.Options(2 * workers() + 16, readable, spill, memory);
    }

    /** Resolves the links in the data folder's path, because DuckDB compares resolved paths. */
    private Path realDataFolder() {
        try {
            return data.toRealPath();
        } catch (IOException e) {
            return data;
        }
    }

    int mostPushedMebibytes() {
        return number("SMELTER_MAX_PUSH_MB", DEFAULT_MOST_PUSHED_MEBIBYTES);
    }

    private int workers() {
        return number("SMELTER_WORKERS", DEFAULT_WORKERS);
    }

    private int number(String variable, int otherwise) {
        return number(variable, 1, otherwise);
    }

    private int number(String variable, int least, int otherwise) {
        String text = chosen(null, environment.get(variable), String.valueOf(otherwise));
        if (!text.matches("\\d{1,4}") || Integer.parseInt(text) < least) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "{} must be a whole number from {} to 9999, not '{}'.",
                    safe(variable),
                    least,
                    safe(text));
        }
        return Integer.parseInt(text);
    }

    @Override
    public String toString() {
        return "project " + project + ", data " + data + ", warehouse " + warehouse;
    }
}
