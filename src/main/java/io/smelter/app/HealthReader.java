package io.smelter.app;

import io.agroal.api.AgroalDataSourceMetrics;
import io.smelter.control.Status;
import io.smelter.control.history.LatestOutcomes;
import io.smelter.control.state.Watermark;
import io.smelter.control.state.Watermarks;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.Bounds;
import io.smelter.source.Range;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Warehouse;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Reads each table's health from the control tables, so that all replicas agree and a restart loses nothing. */
public final class HealthReader {

    /**
     * One table's health.
     *
     * @param failing always false for a pushed table, because a bad push is for its sender to fix
     * @param watermark only where it is a date or a time
     */
    public record TableHealth(Optional<Instant> lastSuccess, boolean failing, Optional<Instant> watermark) {}

    private final Warehouse warehouse;
    private final LatestOutcomes ends = new LatestOutcomes();

    HealthReader(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** Reads the health of these tables, keyed by name in lower case. */
    public synchronized Map<String, TableHealth> of(List<Table> tables) {
        Map<String, Watermark> watermarks = warehouse.read(session -> {
            ends.refresh(session);
            return new Watermarks(session).all();
        });
        return tables.stream()
                .collect(Collectors.toMap(table -> table.name().key(), table -> healthOf(table, watermarks)));
    }

    private TableHealth healthOf(Table table, Map<String, Watermark> watermarks) {
        if (table.source() instanceof Source.Push) {
            // Only a successful push counts. Every full run finds the table unchanged, which would hide that pushes
            // have stopped.
            return new TableHealth(ends.last(table, Status.SUCCEEDED), false, Optional.empty());
        }
        return new TableHealth(
                ends.last(table, Status.SUCCEEDED, Status.UNCHANGED),
                ends.isFailing(table),
                Optional.ofNullable(watermarks.get(table.target().key()))
                        .filter(mark -> table.extract().watermarkOf().equals(Optional.of(mark.cursor())))
                        .flatMap(HealthReader::time));
    }

    private static Optional<Instant> time(Watermark watermark) {
        if (!watermark.type().matches("date|timestamp.*")) {
            return Optional.empty();
        }
        Object position = Bounds.position(SqlType.parse(watermark.type()), new Range.Since(watermark.value()))
                .value();
        if (position instanceof OffsetDateTime time) {
            return Optional.of(time.toInstant());
        }
        LocalDateTime time = position instanceof LocalDate day ? day.atStartOfDay() : (LocalDateTime) position;
        return Optional.of(time.toInstant(ZoneOffset.UTC));
    }

    public AgroalDataSourceMetrics pool() {
        return warehouse.poolMetrics();
    }
}
