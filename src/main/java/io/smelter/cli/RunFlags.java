package io.smelter.cli;

import io.smelter.control.RunRequest;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A run's options, as the command line spells them. */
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

    RunRequest request() {
        return new RunRequest(select, upstream, downstream, params, force);
    }
}
