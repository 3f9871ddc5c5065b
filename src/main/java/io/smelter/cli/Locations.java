package io.smelter.cli;

import io.smelter.app.Options;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that every command takes. */
final class Locations {
    @Option(
            names = "--project",
            paramLabel = "DIR",
            description = "The project's folder. Default: SMELTER_PROJECT, or sql.")
    @Nullable
    String project;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "The root of 'file:' paths. Default: SMELTER_DATA, or datasets.")
    @Nullable
    String data;

    @Option(
            names = "--warehouse",
            paramLabel = "FILE|URL",
            description =
                    "A DuckDB file, or a jdbc:sqlserver: or jdbc:postgresql: URL. Default: SMELTER_WAREHOUSE, or .smelter/warehouse.duckdb.")
    @Nullable
    String warehouse;

    Options options() {
        return Options.of(project, data, warehouse, System.getenv());
    }

    /** Passes the flags on to the service's beans. */
    void setSystemProperties() {
        Optional.ofNullable(project).ifPresent(flag -> System.setProperty("smelter.project", flag));
        Optional.ofNullable(data).ifPresent(flag -> System.setProperty("smelter.data", flag));
        Optional.ofNullable(warehouse).ifPresent(flag -> System.setProperty("smelter.warehouse", flag));
    }
}
