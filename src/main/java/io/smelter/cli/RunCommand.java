package io.smelter.cli;

import io.smelter.app.Runs;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.sql.Json;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "Load tables once, without a server.", sortOptions = false)
final class RunCommand implements Callable<Integer> {
    @Mixin
    RunFlags flags = new RunFlags();

    @Option(names = "--json", description = "Print only the run's JSON, as the API gives it.")
    boolean json;

    @Mixin
    Locations locations = new Locations();

    @Override
    public Integer call() {
        try (StopSignal stop = new StopSignal(Duration.ZERO)) {
            Optional<Run> run = load(stop);
            if (run.isEmpty()) {
                Terminal.printError("Stopped. The loads under way were rolled back; finished tables keep their rows.");
                return Exit.FAILED;
            }
            Terminal.print(json ? List.of(Json.write(run.get())) : RunReport.lines(run.get()));
            return run.get().status().isSuccess() ? Exit.DONE : Exit.FAILED;
        }
    }

    /** Runs to the end and gives the run, or nothing if the process was told to stop first. */
    private Optional<Run> load(StopSignal stop) {
        RunRequest request = flags.request();
        try (Smelter smelter = Smelter.forCommand(locations.options(), request)) {
            boolean live = !json && Terminal.canRedraw();
            if (live) {
                // The live display replaces the log's line for each step.
                Logs.showFrom(Level.WARNING);
            }
            Runs runs = smelter.runs();
            long id = runs.start(request, Origin.command()).id();
            CompletableFuture<Void> finished = runs.whenFinished(id);
            CompletableFuture<?> over = CompletableFuture.anyOf(finished, stop.received());
            if (live) {
                LiveProgress.show(() -> runs.get(id), over);
            }
            over.join();
            return finished.isDone() ? Optional.of(runs.get(id)) : Optional.empty();
        }
    }
}
