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

/** How the tables stand, by the control tables, so that every replica says the same and a restart loses nothing. */
public final class Vitals {

    /**
     * How one table stands.
     *
     * @param failing never of a pushed table: a bad push is its sender's to mend
     * @param watermark only where it is a date or a time
     */
    public record Standing(Optional<Instant> lastSuccess, boolean failing, Optional<Instant> watermark) {}

    private final Warehouse warehouse;
    private final LatestOutcomes ends = new LatestOutcomes();

    Vitals(Warehouse warehouse) {
        this.warehouse = warehouse;
    }

    /** By table name in lower case. */
    public synchronized Map<String, Standing> of(List<Table> tables) {
        Map<String, Watermark> watermarks = warehouse.read(session -> {
            ends.refresh(session);
            return new Watermarks(session).all();
        });
        return tables.stream()
                .collect(Collectors.toMap(table -> table.name().key(), table -> standing(table, watermarks)));
    }

    private Standing standing(Table table, Map<String, Watermark> watermarks) {
        if (table.source() instanceof Source.Push) {
            // Every full run finds it unchanged, which would hide that the pushes have stopped.
            return new Standing(ends.last(table, Status.SUCCEEDED), false, Optional.empty());
        }
        return new Standing(
                ends.last(table, Status.SUCCEEDED, Status.UNCHANGED),
                ends.isFailing(table),
                Optional.ofNullable(watermarks.get(table.target().key()))
                        .filter(mark -> table.extract().watermarkOf().equals(Optional.of(mark.cursor())))
                        .flatMap(Vitals::time));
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
