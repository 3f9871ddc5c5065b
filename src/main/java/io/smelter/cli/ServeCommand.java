package io.smelter.cli;

import io.smelter.api.HttpService;
import io.smelter.api.security.ListenerConfig;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "serve", description = "Start the HTTP service.", sortOptions = false)
final class ServeCommand implements Callable<Integer> {
    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "The address to listen on. Default: SMELTER_HOST, or 127.0.0.1. One that other machines can"
                    + " reach needs SMELTER_TOKENS.")
    @Nullable
    String host;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "Default: SMELTER_PORT, or 8080. With 0, any free port.")
    @Nullable
    Integer port;

    @Mixin
    Locations locations = new Locations();

    @Override
    @SuppressWarnings("try") // The StopSignal only limits how long stopping may take.
    public Integer call() {
        ListenerConfig listener = ListenerConfig.of(host, port, System.getenv());
        try (StopSignal stop = new StopSignal(locations.options().drain())) {
            locations.setSystemProperties();
            HttpService.serve(listener);
        }
        return Exit.DONE;
    }
}
