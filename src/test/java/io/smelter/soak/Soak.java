package io.smelter.soak;

import io.smelter.testing.TestEngine;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** How long the soak tests are: short in every build, and at full length under the {@code soak} script. */
final class Soak {
    private Soak() {}

    static boolean isFullLength() {
        return Boolean.getBoolean("soak");
    }

    static int size(int inEveryBuild, int full) {
        return isFullLength() ? full : inEveryBuild;
    }

    static void report(TestEngine engine, String figures) {
        System.out.println("Soak on " + engine + ": " + figures);
    }

    static <T> CompletableFuture<T> inBackground(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> new Thread(task).start());
    }

    static void pause(long millis) {
        LockSupport.parkNanos(Duration.ofMillis(millis).toNanos());
    }
}
