package io.smelter.load.table;

import io.smelter.source.Bounds;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.time.Duration;
import java.time.Instant;

/**
 * Recognises rows that are dated in the future, such as one with a mistyped year. Such a row loads, but its time does
 * not show which rows came after it, so the other rows of its key supersede it.
 */
public record FutureRows(Instant now, Dialect dialect) {
    /** How far a source's clock may run ahead. */
    private static final Duration CLOCK_SKEW = Duration.ofHours(1);
    /** A time with no zone may be a local one, and the easternmost zone is this far ahead of UTC. */
    private static final Duration LARGEST_OFFSET = Duration.ofHours(14);

    /** Gives a condition that the column's value, in the row with this alias, is in the future. */
    public String isFuture(String row, Column column) {
        return Bounds.present(column.type(), horizon(column))
                .map(limit -> row + "." + column.quoted() + " > " + dialect.literal(limit))
                .orElse(Conditions.NEVER);
    }

    /** Gives SQL for the latest UTC timestamp that does not count as future for this column. */
    public String horizonInUtc(Column column) {
        return dialect.literal(
                Bounds.present(SqlType.TIMESTAMP, horizon(column)).orElseThrow());
    }

    private Instant horizon(Column column) {
        return now.plus(column.type().is(SqlType.Kind.TIMESTAMPTZ) ? CLOCK_SKEW : CLOCK_SKEW.plus(LARGEST_OFFSET));
    }

    /** Gives SQL that sorts by this column: the latest first, then future values, then nulls. */
    public String latestFirst(Column column) {

        return column.type().hasDate()
                ? "case when %1$s is null then 2 when %2$s then 1 else 0 end, %1$s desc"
                        .formatted(column.quoted(), isFuture("t", column))
                : dialect.highestFirst(column.quoted());
    }
}
