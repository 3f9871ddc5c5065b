package io.smelter.load;

import io.smelter.control.Watermark;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.convert.Wanted;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A load's cursor: it keeps the batch to its range, and finds the next watermark. A table without one has none of either. */
final class CursorRange {
    private final Table table;
    private final ReadRequest request;
    private final Extraction extraction;
    private final Past past;
    private final Optional<Wanted> column;
    private final Bounds bounds;

    CursorRange(Table table, Landing landing, ReadRequest request, Extraction extraction, Past past) {
        this.table = table;
        this.request = request;
        this.extraction = extraction;
        this.past = past;
        if (!(table.extract() instanceof Extract.Cursor cursor)) {
            this.column = Optional.empty();
            this.bounds = Bounds.NONE;
            return;
        }
        Wanted wanted = landing.wanted(cursor.column());
        SqlType type = wanted.to().type();
        // A rowversion is the source's business alone.
        boolean isRowVersion = extraction
                .position()
                .filter(position -> position.type().is(SqlType.Kind.BINARY))
                .isPresent();
        if (!Bounds.canBeCursor(type) && !isRowVersion) {
            throw Bounds.notACursor(cursor, type);
        }
        this.column = Optional.of(wanted);
        Bounds requested = Bounds.of(request.range(), cursor, type);
        // A source may find that it has to give everything.
        this.bounds = extraction.scope() == Extraction.Scope.COMPLETE ? Bounds.NONE : requested;
    }

    Bounds bounds() {
        return bounds;
    }

    /** The filter comes before the typing where it can, so that an index serves it and fewer rows are typed. */
    Batch typedInRange(UnaryOperator<Batch> typing) {
        Batch read = extraction.batch();
        if (column.isEmpty()) {
            return typing.apply(read);
        }
        Wanted cursor = column.get();
        if (!cursor.isRewritten()) {
            return typing.apply(inRange(read, cursor.from().quoted()));
        }
        Batch typed = typing.apply(read);
        return inRange(
                typed,
                typed.session().dialect().cast(cursor.to().quoted(), cursor.to().type()));
    }

    private Batch inRange(Batch batch, String cursor) {
        return bounds.condition(cursor, batch.session().dialect()::literal)
                .map(batch::where)
                .orElse(batch);
    }

    /** Whether the watermark has to be taken from the staged rows. */
    boolean needsStage() {
        return column.isPresent() && extraction.position().isEmpty();
    }

    Optional<Watermark> nextWatermark(Optional<Stage> stage) {
        Optional<String> name = table.extract().watermarkOf();
        if (name.isEmpty() || request.range() instanceof Range.Between) {
            return past.watermark();
        }
        // The source's own position knows nothing of a cursor value that the rules refuse.
        boolean rejected = column.isPresent()
                && stage.filter(rows -> rows.count(Verdict.REJECTED) > 0).isPresent();
        Optional<TypedValue> reached = extraction
                .position()
                .filter(position -> !rejected || position.type().is(SqlType.Kind.BINARY))
                .or(() -> column.flatMap(cursor -> stage.flatMap(rows -> rows.highest(
                        cursor.to().name(), Bounds.present(cursor.to().type(), request.now())))));
        // The lookback may find only rows below the watermark. A feed's or a complete read's position is right wherever
        // it is.
        if (request.range() instanceof Range.Since since
                && extraction.scope() == Extraction.Scope.PARTIAL
                && reached.filter(value -> Bounds.compare(
                                        value.value(),
                                        Bounds.position(value.type(), since).value())
                                >= 0)
                        .isEmpty()) {
            return past.watermark();
        }
        return reached.map(value -> Watermark.of(name.get(), value));
    }
}
