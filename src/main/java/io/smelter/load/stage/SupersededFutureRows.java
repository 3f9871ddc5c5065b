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

/** The rows from the future that gave way to other rows of their key within one batch. */
public record SupersededFutureRows(Session session, Stage stage, ColumnMapping mapping) {

    /** Says so if a row from the future gave way within the batch, since its time may have been meant. */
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
     * The watermark, held back to the rows that a row from the future gave way to. Every load reads that row again, and
     * alone in a batch it would be taken for news.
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

    /** The time by which rows of the stage were superseded, if any were. */
    private Optional<Column> decidingTime() {
        return Optional.ofNullable(stage.precedence().byColumn())
                .filter(name -> stage.count(Verdict.SUPERSEDED) > 0)
                .map(mapping::column)
                .filter(column -> column.type().hasDate());
    }

    /** For each key that has a superseded row from the future, the latest time of its accepted rows. */
    private Query latestAcceptedTimes(Column time) {
        Query overtaken = stage.with(Verdict.SUPERSEDED)
                .select("*", "where " + mapping.futureRows().isFuture("t", time));
        return Query.of("select * from (%s) d where not (%s) and exists (select 1 from %s where %s)"
                        .formatted(
                                stage.accepted().sql(),
                                mapping.futureRows().isFuture("d", time),
                                overtaken.from(),
                                mapping.sameKey(session.dialect(), "d", "t")))
                .select(
                        "max(" + time.quoted() + ") as _sm_latest",
                        "group by " + mapping.keyComparison(session.dialect()).grouping(mapping.key()));
    }
}
