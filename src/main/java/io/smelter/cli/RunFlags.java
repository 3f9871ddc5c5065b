package io.smelter.cli;

import io.smelter.control.RunRequest;
import io.smelter.run.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A run's options as command-line flags. */
final class RunFlags {
    @Parameters(
            paramLabel = "SELECT",
            description = "Layers, tables, groups or patterns such as 'gold.dim_*'. Default: everything.")
    List<String> select = new ArrayList<>();

    @Option(names = "--upstream", description = "Also load what the selection reads.")
    boolean upstream;

    @Option(names = "--downstream", description = "Also load what reads the selection.")
    boolean downstream;

    @Option(names = "--param", paramLabel = "NAME=VALUE", description = "Set one of the project's params.")
    Map<String, String> params = new LinkedHashMap<>();

    @Option(names = "--force", description = "Let a load empty or shrink a table.")
    boolean force;

    @Option(names = "--full-refresh", description = "Ignore the watermarks, and read everything.")
    boolean fullRefresh;

    @Option(
            names = "--reconcile",
            description =
                    "Compare cursor tables with their sources: load what they missed and, under missing: delete, delete what is gone.")
    boolean reconcile;

    @Option(names = "--rebuild", description = "Drop the tables named, with their history, and load them from scratch.")
    boolean rebuild;

    @Option(names = "--dry-run", description = "Count what would change, then roll back.")
    boolean dryRun;

    @Option(names = "--from", paramLabel = "VALUE", description = "Backfill the cursor's range from here.")
    @Nullable
    String from;

    @Option(names = "--to", paramLabel = "VALUE", description = "Backfill up to here, exclusive.")
    @Nullable
    String to;

    @Option(
            names = "--only-changed",
            description = "Skip tables whose definition, files and upstream have not changed since their last load.")
    boolean onlyChanged;

    RunRequest request() {
        return new RunRequest(
                select,
                upstream,
                downstream,
                params,
                force,
                fullRefresh,
                reconcile,
                Plan.toRebuild(rebuild, select),
                dryRun,
                from,
                to,
                onlyChanged);
    }
}
