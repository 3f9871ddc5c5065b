package io.smelter.cli;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.RunRequest;
import io.smelter.sql.Json;
import io.smelter.warehouse.Warehouse;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Loads DuckDB and the JSON library on another core, while the arguments and the project are read. */
final class HeadStart {
    private HeadStart() {}

    /** The process must not exit before this is done: a native library that is half loaded would crash it. */
    static CompletableFuture<Void> of(String[] arguments) {
        // Warehouse sets this zone. A thread that was just looking up the machine's own would overwrite it.
        System.setProperty("user.timezone", "UTC");
        return arguments.length > 0 && Set.of("run", "serve", "check", "sql").contains(arguments[0])
                ? CompletableFuture.runAsync(HeadStart::load, task -> new Thread(task, "head-start").start())
                        // A command that needs what failed to load meets the failure itself.
                        .exceptionally(failure -> null)
                : CompletableFuture.completedFuture(null);
    }

    private static void load() {
        Warehouse.loadEmbeddedEngine();
        Json.read(Json.write(RunRequest.EVERYTHING), new TypeReference<RunRequest>() {});
    }
}
