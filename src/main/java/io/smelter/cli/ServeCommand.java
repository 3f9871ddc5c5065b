package io.smelter.cli;

import io.smelter.api.HttpService;
import io.smelter.app.Smelter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Start the HTTP service, on this machine only.", sortOptions = false)
final class ServeCommand implements Callable<Integer> {
    @Option(names = "--port", paramLabel = "PORT", description = "Default: 8080. With 0, any free port.")
    int port = 8080;

    @Mixin
    Locations locations = new Locations();

    @Override
    @SuppressWarnings("try") // Quarkus hears the signal itself; this one waits until the loads are rolled back.
    public Integer call() {
        // First, because an open Smelter at once takes up queued work.
        HttpService.requireFree(port);
        try (StopSignal stop = new StopSignal();
                Smelter smelter = Smelter.forService(locations.options())) {
            HttpService.serve(smelter, port);
        }
        return Exit.DONE;
    }
}
