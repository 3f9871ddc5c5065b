package io.smelter.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.smelter.control.Origin;
import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import io.smelter.run.report.RunListener;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Counts what this process has done. Every series starts at zero, or {@code increase} would miss its first event. */
final class RunMeters implements RunListener {

    private static final String REJECTED = "rejected";
    /** The outcomes of a row. Their counts add up to the rows read. */
    private static final Map<String, ToLongFunction<RowCounts>> ROW_OUTCOMES = Map.of(
            "inserted",
            RowCounts::inserted,
            "updated",
            RowCounts::updated,
            "unchanged",
            RowCounts::unchanged,
            "deleted",
            RowCounts::deleted,
            "superseded",
            RowCounts::superseded,
            "filtered",
            RowCounts::filtered,
            REJECTED,
            RowCounts::rejected);

    private static final Duration[] BUCKETS = Arrays.stream(new long[] {1, 5, 15, 60, 300, 900, 3600, 14_400})
            .mapToObj(Duration::ofSeconds)
            .toArray(Duration[]::new);

    private final MeterRegistry registry;
    private final Set<String> tables = new HashSet<>();

    RunMeters(MeterRegistry registry) {
        this.registry = registry;
        for (String trigger : Origin.TRIGGERS) {
            Status.ofRuns().stream().filter(Status::isFinished).forEach(outcome -> runs(trigger, outcome));
            runDuration(trigger);
        }
    }

    /** Registers the series of these tables, and removes those of all others. */
    synchronized void track(Set<String> current) {
        current.forEach(this::open);
        if (tables.retainAll(current)) {
            registry.getMeters().stream().filter(this::isLeftOver).forEach(registry::remove);
        }
    }

    private boolean isLeftOver(Meter meter) {
        String table = meter.getId().getTag("table");
        return table != null && !tables.contains(table) && meter.getId().getType() != Meter.Type.GAUGE;
    }

    private void open(String table) {
        if (tables.add(table)) {
            Arrays.stream(Status.values()).filter(Status::isFinished).forEach(outcome -> steps(table, outcome));
            ROW_OUTCOMES.keySet().forEach(outcome -> rows(table, outcome));
            stepDuration(table);
        }
    }

    @Override
    public synchronized void stepEnded(
            String table, Status status, Optional<Duration> duration, RowCounts rows, boolean dryRun) {
        if (dryRun) {
            return;
        }
        open(table);
        steps(table, status).increment();
        if (status == Status.SUCCEEDED) {
            duration.ifPresent(stepDuration(table)::record);
        }
        // A failed step was rolled back, so only its rejects count.
        ROW_OUTCOMES.forEach((outcome, count) -> {
            if (status.isSuccess() || outcome.equals(REJECTED)) {
                rows(table, outcome).increment((double) count.applyAsLong(rows));
            }
        });
    }

    @Override
    public void runEnded(String trigger, Status status, Duration duration) {
        runs(trigger, status).increment();
        runDuration(trigger).record(duration);
    }

    private Counter runs(String trigger, Status outcome) {
        return Counter.builder("smelter.runs")
                .description("Runs that ended")
                .tags("trigger", trigger, "outcome", outcome.toString())
                .register(registry);
    }

    private Timer runDuration(String trigger) {
        return Timer.builder("smelter.run.duration")
                .description("From a run's first step to its end")
                .tag("trigger", trigger)
                .serviceLevelObjectives(BUCKETS)
                .register(registry);
    }

    private Counter steps(String table, Status outcome) {
        return Counter.builder("smelter.steps")
                .description("Steps that ended")
                .tags("table", table, "outcome", outcome.toString())
                .register(registry);
    }

    private Timer stepDuration(String table) {
        return Timer.builder("smelter.step.duration")
                .description("The time of the steps that succeeded")
                .tag("table", table)
                .register(registry);
    }

    private Counter rows(String table, String outcome) {
        return Counter.builder("smelter.rows")
                .description("Rows read, by what became of them")
                .tags("table", table, "outcome", outcome)
                .register(registry);
    }
}
