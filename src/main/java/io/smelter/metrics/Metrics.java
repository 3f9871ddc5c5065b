package io.smelter.metrics;

import static java.util.stream.Collectors.toSet;

import io.agroal.api.AgroalDataSourceMetrics;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.smelter.app.HealthReader;
import io.smelter.app.Smelter;
import io.smelter.error.Failure;
import io.smelter.project.ProjectException;
import io.smelter.project.Table;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects a service's metrics, and renders them for Prometheus. */
public final class Metrics {
    private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);
    private static final int SECONDS_FOR_CONTROL_TABLES = 2;

    private final Smelter smelter;
    private final HealthReader health;
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final RunMeters runs = new RunMeters(registry);
    private final TableGauges gauges;
    private List<Table> tables = List.of();
    private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);
    private volatile boolean isProjectValid;
    private volatile boolean isWarehouseUp;

    /** Registers the meters. They count only what happens from now on. */
    public Metrics(Smelter smelter) {
        this.smelter = smelter;
        this.gauges = new TableGauges(registry, smelter.clock());
        this.health = smelter.newHealthReader();
        smelter.listen(runs);
        gauge("warehouse.up", "1 if the warehouse answers", () -> isWarehouseUp ? 1 : 0);
        gauge("project.valid", "0 while the project's files have a problem", () -> isProjectValid ? 1 : 0);
        gauge(
                "runs.queued",
                "Runs of the whole warehouse that have not started",
                () -> smelter.workload().queuedRuns());
        gauge(
                "runs.running",
                "Runs of the whole warehouse under way",
                () -> smelter.workload().runningRuns());
        gauge(
                "workers.busy",
                "Workers that are loading",
                () -> smelter.workload().busyWorkers());
        gauge("workers", "Workers in all", () -> smelter.workload().workers());
        AgroalDataSourceMetrics pool = health.pool();
        gauge("pool.active", "Connections in use", pool::activeCount);
        gauge("pool.idle", "Connections that are open and free", pool::availableCount);
        gauge("pool.waiting", "Threads that wait for a connection", pool::awaitingCount);
        List.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder("smelter." + name, value).description(description).register(registry);
    }

    /** Renders the metrics. If the control tables are slow or out of reach, the tables' gauges keep their last values. */
    public String scrape(boolean warehouseIsUp, Executor background) {
        isWarehouseUp = warehouseIsUp;
        List<Table> current = readProject();
        if (warehouseIsUp) {
            readHealth(current, background)
                    .copy()
                    .completeOnTimeout(null, SECONDS_FOR_CONTROL_TABLES, TimeUnit.SECONDS)
                    .join();
        }
        return registry.scrape();
    }

    /** Reads the project, and notes whether it is valid. If it is not, the last valid version stays in use. */
    private synchronized List<Table> readProject() {
        try {
            tables = smelter.project().tables();
            isProjectValid = true;
        } catch (ProjectException e) {
            isProjectValid = false;
        }
        runs.track(tables.stream().map(table -> table.name().key()).collect(toSet()));
        return tables;
    }

    /** Starts a read of the control tables unless one is under way, so that a database that hangs holds only one thread. */
    private synchronized CompletableFuture<Void> readHealth(List<Table> current, Executor background) {
        if (reading.isDone()) {
            reading = CompletableFuture.runAsync(
                    () -> {
                        try {
                            gauges.show(health.of(current));
                        } catch (Failure e) {
                            LOG.warn("The tables' metrics are out of date. {}", e.error());
                        }
                    },
                    background);
        }
        return reading;
    }
}
