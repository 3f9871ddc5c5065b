package io.smelter.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times pieces of work in turns, so that the machine's drift falls on all alike, and prints their ratios. */
final class Stopwatch {
    @FunctionalInterface
    interface Work {
        void run() throws Exception;
    }

    private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

    void time(String name, Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        seconds.computeIfAbsent(name, key -> new ArrayList<>()).add((System.nanoTime() - start) / 1e9);
    }

    /** Forgets the times so far, which were the warm-up. */
    void reset() {
        seconds.clear();
    }

    void report(String title, String baseline) {
        System.out.println("\n" + title);
        seconds.forEach((name, times) -> System.out.printf(
                Locale.ROOT,
                "  %-34s %8.3f s %8.3f x   (median of %d)%n",
                name,
                median(name),
                median(name) / median(baseline),
                times.size()));
    }

    private double median(String name) {
        List<Double> sorted = seconds.get(name).stream().sorted().toList();
        return sorted.get(sorted.size() / 2);
    }
}
