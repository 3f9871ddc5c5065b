package io.smelter.load;

import io.smelter.source.Bounds;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Tells which rows are from the future, as one with a mistyped year is. Such a row loads, but its time does not say
 * which rows came after it, so it gives way to the other rows of its key.
 */
record FutureRows(Instant now, Dialect dialect) {
    /** How far a source's clock may run ahead. */
    private static final Duration CLOCK_SKEW = Duration.ofHours(1);
    /** A time with no zone may be a local one, and the easternmost zone is this far ahead of UTC. */
    private static final Duration LARGEST_OFFSET = Duration.ofHours(14);

    /** A condition that the column's value, in the row with this alias, is in the future. */
    String isFuture(String row, Column column) {
        return Bounds.present(column.type(), horizon(column))
                .map(limit -> row + "." + column.quoted() + " > " + dialect.literal(limit))
                .orElse(Conditions.NEVER);
    }

    /** The last UTC timestamp that is not in the future by this column's measure, as SQL. */
    String horizonInUtc(Column column) {
        return dialect.literal(
                Bounds.present(SqlType.TIMESTAMP, horizon(column)).orElseThrow());
    }

    private Instant horizon(Column column) {
        return now.plus(column.type().is(SqlType.Kind.TIMESTAMPTZ) ? CLOCK_SKEW : CLOCK_SKEW.plus(LARGEST_OFFSET));
    }

    /** SQL that sorts rows by this column: the latest first, then those from the future, then those with no value. */
    String latestFirst(Column column) {
        // Nulls sort last under desc on both engines.
        return column.type().hasDate()
                ? "case when %1$s is null then 2 when %2$s then 1 else 0 end, %1$s desc"
                        .formatted(column.quoted(), isFuture("t", column))
                : column.quoted() + " desc";
    }

    /** Says so if a row from the future gave way within the batch, since its time may have been meant. */
    void warnOfOvertaken(Session session, Stage stage, Landing landing, Consumer<String> warn) {
        decidingTime(stage, landing).ifPresent(time -> {
            long keys = session.count(overtakers(stage, landing, time));
            if (keys > 0) {
                warn.accept(
                        "Rows whose '" + time.name() + "' is in the future gave way to other rows of their key, for "
                                + keys + (keys == 1 ? " key." : " keys.") + " Correct their times in the source.");
            }
        });
    }

    /**
     * The watermark, held back to the rows that a row from the future gave way to. Every load reads that row again, and
     * alone in a batch it would be taken for news.
     */
    TypedValue holdBack(TypedValue watermark, String cursor, Session session, Stage stage, Landing landing) {
        Optional<Column> time =
                decidingTime(stage, landing).filter(column -> column.name().equalsIgnoreCase(cursor));
        if (time.isEmpty()) {
            return watermark;
        }
        Query earliest =
                overtakers(stage, landing, time.get()).select(dialect.cast("min(_sm_latest)", watermark.type()));
        try (Rows rows = session.stream(earliest.sql())) {
            return Optional.ofNullable(rows.next())
                    .map(row -> row[0])
                    .filter(value -> Bounds.compare(value, watermark.value()) < 0)
                    .map(value -> new TypedValue(watermark.type(), value))
                    .orElse(watermark);
        }
    }

    /** The time by which rows of the stage were superseded, if any were. */
    private static Optional<Column> decidingTime(Stage stage, Landing landing) {
        return Optional.ofNullable(stage.precedence().byColumn())
                .filter(name -> stage.count(Verdict.SUPERSEDED) > 0)
                .map(landing::column)
                .filter(column -> column.type().hasDate());
    }

    /** For each key that has a superseded row from the future, the latest time of its accepted rows. */
    private Query overtakers(Stage stage, Landing landing, Column time) {
        Query overtaken = stage.with(Verdict.SUPERSEDED).select("*", "where " + isFuture("t", time));
        return Query.of("select * from (%s) d where not (%s) and exists (select 1 from %s where %s)"
                        .formatted(
                                stage.accepted().sql(),
                                isFuture("d", time),
                                overtaken.from(),
                                landing.sameKey(dialect, "d", "t")))
                .select(
                        "max(" + time.quoted() + ") as _sm_latest",
                        "group by " + landing.keys(dialect).grouping(landing.key()));
    }
}
