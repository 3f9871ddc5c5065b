package io.smelter.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Times pieces of work in turns, so that the machine's drift falls on all alike, and prints their ratios. */
final class Stopwatch {
    @FunctionalInterface
    interface Work {
        void run() throws Exception;
    }

    private static final int MEMORY_LOOK_MILLIS = 200;

    private final Map<String, List<Double>> seconds = new LinkedHashMap<>();
    private final Map<String, Long> peaks = new ConcurrentHashMap<>();

    void time(String name, Work work) throws Exception {
        Children.awaitRest();
        Runnable look = () -> peaks.merge(name, Children.peakMebibytes(), Math::max);
        ScheduledExecutorService looker = Executors.newSingleThreadScheduledExecutor();
        Future<?> looking =
                looker.scheduleAtFixedRate(look, MEMORY_LOOK_MILLIS, MEMORY_LOOK_MILLIS, TimeUnit.MILLISECONDS);
        try {
            long start = System.nanoTime();
            work.run();
            seconds.computeIfAbsent(name, key -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
            look.run();
        } finally {
            looking.cancel(false);
            looker.shutdown();
        }
    }

    /** Repeats work that times its parts, and keeps the times of all but the warm-up. */
    void rounds(int warmUps, int kept, Work round) throws Exception {
        for (int i = -warmUps; i < kept; i++) {
            if (i == 0) {
                reset();
            }
            round.run();
        }
    }

    /** Forgets the times so far, which were the warm-up. */
    void reset() {
        seconds.clear();
    }

    void report(String title, String baseline) {
        System.out.println("\n" + title);
        seconds.forEach((name, times) -> System.out.printf(
                Locale.ROOT,
                "  %-34s %8.3f s %8.3f x   (median of %d)%s%n",
                name,
                median(name),
                median(name) / median(baseline),
                times.size(),
                name.equals(baseline) || peaks.getOrDefault(name, 0L) == 0
                        ? ""
                        : "   Smelter's peak " + peaks.get(name) + " MB"));
    }

    private double median(String name) {
        List<Double> sorted = seconds.get(name).stream().sorted().toList();
        return sorted.get(sorted.size() / 2);
    }
}
