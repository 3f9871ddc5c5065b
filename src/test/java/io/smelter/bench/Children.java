package io.smelter.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** The processes that this one has started, which are Smelter's. */
final class Children {
    private static final Duration STILLNESS = Duration.ofMillis(50);
    private static final int MOST_WAITS = 200;

    private Children() {}

    /** Waits until they have done what they do after answering, so that it does not slow what is timed next. */
    static void awaitRest() throws InterruptedException {
        for (int waits = 0; waits < MOST_WAITS; waits++) {
            long before = cpuMillis();
            Thread.sleep(STILLNESS.toMillis());
            if (cpuMillis() == before) {
                return;
            }
        }
    }

    private static long cpuMillis() {
        return ProcessHandle.current()
                .children()
                .flatMap(child -> child.info().totalCpuDuration().stream())
                .mapToLong(Duration::toMillis)
                .sum();
    }

    /** The most memory that one of them has held since it started. Only Linux tells; elsewhere it is 0. */
    static long peakMebibytes() {
        return ProcessHandle.current()
                .children()
                .mapToLong(Children::peakMebibytes)
                .max()
                .orElse(0);
    }

    private static long peakMebibytes(ProcessHandle process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                    .filter(line -> line.startsWith("VmHWM:"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) / 1024)
                    .sum();
        } catch (IOException e) {
            return 0;
        }
    }
}
