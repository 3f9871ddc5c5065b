package io.smelter.metrics;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.smelter.app.HealthReader.TableHealth;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Keeps the gauges of each table's health. A gauge that has no value for a table has no series for it. */
final class TableGauges {
    private record Family(MultiGauge gauges, Function<TableHealth, Optional<Double>> value) {}

    private final List<Family> families;
    private volatile Map<String, TableHealth> healthByTable = Map.of();

    TableGauges(MeterRegistry registry, Clock clock) {
        families = List.of(
                new Family(
                        gauges(
                                registry,
                                "smelter.table.last.success.timestamp.seconds",
                                "When it last loaded, or was found unchanged"),
                        table -> table.lastSuccess().map(TableGauges::seconds)),
                new Family(
                        gauges(registry, "smelter.table.failing", "1 from a failed load until the next success"),
                        table -> Optional.of(table.failing() ? 1.0 : 0.0)),
                new Family(
                        gauges(registry, "smelter.table.watermark.lag.seconds", "How long ago its watermark is"),
                        table -> table.watermark().map(mark -> seconds(clock.instant()) - seconds(mark))));
    }

    private static MultiGauge gauges(MeterRegistry registry, String name, String description) {
        return MultiGauge.builder(name).description(description).register(registry);
    }

    private static double seconds(Instant time) {
        return time.toEpochMilli() / 1000.0;
    }

    void show(Map<String, TableHealth> latest) {
        healthByTable = latest;
        for (Family family : families) {
            family.gauges()
                    .register(latest.keySet().stream()
                            .filter(table -> value(family, table).isPresent())
                            .map(table -> MultiGauge.Row.of(
                                    Tags.of("table", table),
                                    () -> value(family, table).orElse(Double.NaN)))
                            .toList());
        }
    }

    private Optional<Double> value(Family family, String table) {
        return Optional.ofNullable(healthByTable.get(table)).flatMap(family.value());
    }
}
