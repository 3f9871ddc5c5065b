package io.smelter.load.stage;

import static io.smelter.error.Message.safe;

import io.smelter.error.Message;
import io.smelter.load.table.ColumnMapping;
import io.smelter.source.Bounds;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.Optional;
import java.util.function.Consumer;

/** Finds the rows that are dated in the future, and were superseded by other rows of their key in the same batch. */
public record SupersededFutureRows(Session session, Stage stage, ColumnMapping mapping) {

    /** Warns if there are such rows, since their times may have been intended. */
    public void warnOfAny(Consumer<Message> warn) {
        decidingTime().ifPresent(time -> {
            long keys = session.count(latestAcceptedTimes(time));
            if (keys > 0) {
                warn.accept(Message.of(
                        "Rows whose '{}' is in the future were superseded by other rows of their key, for {} {}."
                                + " Correct their times in the source.",
                        safe(time.name()),
                        keys,
                        safe(keys == 1 ? "key" : "keys")));
            }
        });
    }

    /**
     * Lowers the watermark to the rows that superseded a future row, so that they are read again with it. Every load
     * reads the future row again, and alone in a batch it would count as a new change.
     */
    public TypedValue holdBack(TypedValue watermark, String cursor) {
        Optional<Column> time = decidingTime().filter(column -> column.name().equalsIgnoreCase(cursor));
        if (time.isEmpty()) {
            return watermark;
        }
        Query earliest =
                latestAcceptedTimes(time.get()).select(session.dialect().cast("min(_sm_latest)", watermark.type()));
        try (Rows rows = session.stream(earliest.sql())) {
            return Optional.ofNullable(rows.next())
                    .map(row -> row[0])
                    .filter(value -> Bounds.compare(value, watermark.value()) < 0)
                    .map(value -> new TypedValue(watermark.type(), value))
                    .orElse(watermark);
        }
    }

    /** Gives the time column by which rows of the stage were superseded, if any were. */
    private Optional<Column> decidingTime() {
        return Optional.ofNullable(stage.precedence().byColumn())
                .filter(name -> stage.count(Verdict.SUPERSEDED) > 0)
                .map(mapping::column)
                .filter(column -> column.type().hasDate());
    }

    /** Selects, for each key that has a superseded future row, the latest time of its accepted rows. */
    private Query latestAcceptedTimes(Column time) {
        Query superseded = stage.with(Verdict.SUPERSEDED)
                .select("*", "where " + mapping.futureRows().isFuture("t", time));
        return Query.of("select * from (%s) d where not (%s) and exists (select 1 from %s where %s)"
                        .formatted(
                                stage.accepted().sql(),
                                mapping.futureRows().isFuture("d", time),
                                superseded.from(),
                                mapping.sameKey(session.dialect(), "d", "t")))
                .select(
                        "max(" + time.quoted() + ") as _sm_latest",
                        "group by " + mapping.keyComparison(session.dialect()).grouping(mapping.key()));
    }
}
