package io.smelter.load.table;

import io.smelter.source.Bounds;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.time.Duration;
import java.time.Instant;

/**
 * Tells which rows are from the future, as one with a mistyped year is. Such a row loads, but its time does not say
 * which rows came after it, so it gives way to the other rows of its key.
 */
public record FutureRows(Instant now, Dialect dialect) {
    /** How far a source's clock may run ahead. */
    private static final Duration CLOCK_SKEW = Duration.ofHours(1);
    /** A time with no zone may be a local one, and the easternmost zone is this far ahead of UTC. */
    private static final Duration LARGEST_OFFSET = Duration.ofHours(14);

    /** A condition that the column's value, in the row with this alias, is in the future. */
    public String isFuture(String row, Column column) {
        return Bounds.present(column.type(), horizon(column))
                .map(limit -> row + "." + column.quoted() + " > " + dialect.literal(limit))
                .orElse(Conditions.NEVER);
    }

    /** The last UTC timestamp that is not in the future by this column's measure, as SQL. */
    public String horizonInUtc(Column column) {
        return dialect.literal(
                Bounds.present(SqlType.TIMESTAMP, horizon(column)).orElseThrow());
    }

    private Instant horizon(Column column) {
        return now.plus(column.type().is(SqlType.Kind.TIMESTAMPTZ) ? CLOCK_SKEW : CLOCK_SKEW.plus(LARGEST_OFFSET));
    }

    /** SQL that sorts rows by this column: the latest first, then those from the future, then those with no value. */
    public String latestFirst(Column column) {

        return column.type().hasDate()
                ? "case when %1$s is null then 2 when %2$s then 1 else 0 end, %1$s desc"
                        .formatted(column.quoted(), isFuture("t", column))
                : dialect.highestFirst(column.quoted());
    }
}
