package io.smelter.app;

import static java.util.Objects.requireNonNullElse;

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
 * The settings that Smelter starts with.
 *
 * @param environment the process's variables: those of {@code ${VAR}}, and Smelter's own
 * @param clock the source of the present time. It must tick in whole milliseconds, which every engine can store
 */
public record Options(
        Path project,
        Path data,
        Address warehouse,
        Map<String, String> environment,
        Configuration configuration,
        Clock clock) {

    /** Uses the system's clock. */
    public Options(Path project, Path data, Address warehouse, Map<String, String> environment) {
        this(
                project,
                data,
                warehouse,
                environment,
                Configuration.read(Configuration.class, environment),
                Clock.tickMillis(ZoneOffset.UTC));
    }

    /**
     * Takes the project, the data folder and the warehouse each from its flag, or else its variable, or else its default.
     *
     * @throws Failure if a variable is malformed, or the warehouse is neither a file nor a SQL Server URL
     */
    public static Options of(
            @Nullable String project,
            @Nullable String data,
            @Nullable String warehouse,
            Map<String, String> environment) {
        Configuration configuration = Configuration.read(Configuration.class, environment);
        return new Options(
                Path.of(requireNonNullElse(project, configuration.project())),
                Path.of(requireNonNullElse(data, configuration.data())),
                Address.parse(
                        requireNonNullElse(warehouse, configuration.warehouse()),
                        environment.get("SMELTER_WAREHOUSE_USER"),
                        environment.get("SMELTER_WAREHOUSE_PASSWORD")),
                environment,
                configuration,
                Clock.tickMillis(ZoneOffset.UTC));
    }

    public Options withClock(Clock other) {
        return new Options(project, data, warehouse, environment, configuration, other);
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
                configuration.workers(),
                data,
                spool,
                Duration.ofSeconds(configuration.deadAfterSeconds()),
                isService ? drain() : Duration.ZERO,
                configuration.maxQueue(),
                configuration.schedules(),
                outageWait());
    }

    private Duration outageWait() {
        return Duration.ofSeconds(configuration.outageSeconds());
    }

    /** Gives the time for which a service that is told to stop lets its loads go on. */
    public Duration drain() {
        return Duration.ofSeconds(configuration.drainSeconds());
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

        // Each worker gets two connections, which it needs to save a failed load's rejects. The rest answer requests.
        return new Warehouse.Options(
                2 * configuration.workers() + 16,
                readable,
                spill,
                configuration.duckdbMemory().orElse(null),
                outageWait());
    }

    /** Resolves the links in the data folder's path, because DuckDB compares resolved paths. */
    private Path realDataFolder() {
        try {
            return data.toRealPath();
        } catch (IOException e) {
            return data;
        }
    }

    @Override
    public String toString() {
        return "project " + project + ", data " + data + ", warehouse " + warehouse;
    }
}
