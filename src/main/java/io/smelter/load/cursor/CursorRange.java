package io.smelter.load.cursor;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.Watermark;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.SupersededFutureRows;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.CursorProbe;
import io.smelter.source.Extraction;
import io.smelter.source.Position;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Filters a load's batch to its cursor range, and finds the next watermark. With no cursor, it filters nothing. */
public final class CursorRange {
    private final Table table;
    private final ReadRequest request;
    private final Extraction extraction;
    private final PreviousLoad previousLoad;
    private final Optional<ColumnConversion> column;
    private final Bounds bounds;
    private final BiFunction<Batch, List<ColumnConversion>, Batch> typing;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private @Nullable Batch typedBatch;

    public CursorRange(
            ColumnMapping mapping,
            ReadRequest request,
            Extraction extraction,
            PreviousLoad previousLoad,
            Dialect dialect,
            BiFunction<Batch, List<ColumnConversion>, Batch> typing) {
        this.table = mapping.table();
        this.mapping = mapping;
        this.typing = typing;
        this.dialect = dialect;
        this.request = request;
        this.extraction = extraction;
        this.previousLoad = previousLoad;
        if (!(table.extract() instanceof Extract.Cursor cursor)) {
            this.column = Optional.empty();
            this.bounds = Bounds.NONE;
            return;
        }
        ColumnConversion wanted = mapping.conversion(cursor.column());
        SqlType type = wanted.to().type();
        // Smelter need not be able to order a cursor whose source gives its own position, such as a rowversion.
        if (!Bounds.canBeCursor(type) && extraction.position().isEmpty()) {
            throw Bounds.notACursor(cursor, type);
        }
        this.column = Optional.of(wanted);
        Bounds requested = Bounds.ordinary(request.range(), cursor, type);
        // A source may find that it has to give everything.
        this.bounds = extraction.scope() == Extraction.Scope.COMPLETE ? Bounds.NONE : requested;
    }

    /** Gives the ordinary range, without what reconciling adds. */
    public Bounds bounds() {
        return bounds;
    }

    /** Gives the ordinary range, extended back to this value. With null, it has no lower bound. */
    Bounds reachingBack(@Nullable String from) {
        return bounds.reachingBack(type(), from);
    }

    /** Gives the type of the cursor's values as they are read. The stored column may be wider. */
    SqlType type() {
        return column.orElseThrow().to().type();
    }

    /** Gives SQL for a staged row's cursor value as {@link #type}. */
    String asRead() {
        Column staged = column();
        return staged.type().equals(type()) ? staged.quoted() : dialect.cast(staged.quoted(), type());
    }

    /** Gives the cursor's column in the stage. */
    public Column column() {
        return mapping.column(column.orElseThrow().to().name());
    }

    /** Says whether the source applied the range itself, and so did not send the older rows. */
    boolean isFilteredBySource() {
        return extraction.probe().isPresent();
    }

    /** Gives a condition, never null, that a staged row ({@code t}) lies before the range. */
    public String isBehind() {
        String value = "t." + column().quoted();
        return bounds.lower()
                .map(lower -> "%1$s is not null and %1$s < %2$s".formatted(value, dialect.literal(lower)))
                .orElse(Conditions.NEVER);
    }

    public Batch typedInRange() {
        return typedWithin(bounds);
    }

    /**
     * Gives the typed rows within the bounds. It filters before typing where it can, so that an index serves the filter
     * and fewer rows are typed.
     */
    Batch typedWithin(Bounds limits) {
        Batch read = extraction.batch();
        if (column.isEmpty()) {
            return typing.apply(read, mapping.conversions());
        }
        ColumnConversion cursor = column.get();
        if (!cursor.isRewritten()) {
            return typing.apply(within(limits, read, cursor.from().quoted()), mapping.conversions());
        }
        if (typedBatch == null) {
            typedBatch = typing.apply(read, mapping.conversions());
        }
        return within(
                limits,
                typedBatch,
                typedBatch
                        .session()
                        .dialect()
                        .cast(cursor.to().quoted(), cursor.to().type()));
    }

    private static Batch within(Bounds limits, Batch batch, String cursor) {
        return limits.condition(cursor, batch.session().dialect()::literal)
                .map(batch::where)
                .orElse(batch);
    }

    /** Selects the keys of the rows that a database has sent. No rule may change these key columns. */
    Query keysInRange(List<ColumnConversion> key) {
        return extraction
                .batch()
                .rows()
                .query()
                .select(key.stream()
                        .map(part -> part.from().quoted() + " as " + part.to().quoted())
                        .collect(joining(", ")));
    }

    Optional<CursorProbe> probe() {
        return extraction.probe();
    }

    /** Reads at least these columns of the source's rows within the bounds, typed. */
    Batch scan(List<ColumnConversion> wanted, Bounds limits, Optional<CursorProbe.Filter> filter) {
        return extraction
                .probe()
                .map(probe -> typing.apply(
                        probe.columns(
                                wanted.stream()
                                        .map(each -> each.from().name())
                                        .distinct()
                                        .toList(),
                                limits,
                                filter),
                        wanted))
                .orElseGet(() -> typedWithin(limits));
    }

    /**
     * Gives the typed rows of the range, together with at least the older rows at some cursor values.
     *
     * @param lowest the lowest of those values
     * @param values all of them, or none if they are too many to list
     */
    Batch typedWith(TypedValue lowest, List<TypedValue> values) {
        if (extraction.probe().isEmpty()) {
            return typedWithin(new Bounds(Optional.of(lowest), bounds.upper()));
        }
        CursorProbe probe = extraction.probe().get();
        Bounds behind = new Bounds(Optional.of(lowest), bounds.lower());
        String cursor = column.orElseThrow().from().quoted();
        Batch older = (values.isEmpty() ? probe.rowsWithin(behind) : probe.rowsAt(values))
                .where(behind.contains(cursor, dialect::literal));
        Batch recent = within(bounds, extraction.batch(), cursor);
        Query both =
                Query.of(recent.traced().sql() + " union all " + older.traced().sql());
        return typing.apply(recent.map(ignored -> both, recent.columns()), mapping.conversions());
    }

    /** Says whether the watermark has to be taken from the staged rows. */
    public boolean needsStage() {
        return column.isPresent() && extraction.progress() instanceof Extraction.Progress.Unknown;
    }

    public Optional<Watermark> nextWatermark(Optional<Stage> stage, Session session) {
        Optional<String> name = table.extract().watermarkOf();
        if (name.isEmpty() || request.range() instanceof Range.Between) {
            return previousLoad.watermark();
        }
        Optional<Position> position = extraction.position();
        if (position.isPresent()) {
            return position.map(own -> new Watermark(name.get(), own.type(), own.text()));
        }
        Optional<TypedValue> reached = highestCursor(stage)
                .map(value -> stage.map(
                                rows -> new SupersededFutureRows(session, rows, mapping).holdBack(value, name.get()))
                        .orElse(value));
        // The lookback may find only rows below the watermark. Only a complete read moves the watermark back.
        if (request.range() instanceof Range.Since since
                && extraction.scope() == Extraction.Scope.PARTIAL
                && reached.filter(value -> Bounds.compare(
                                        value.value(),
                                        Bounds.position(value.type(), since).value())
                                >= 0)
                        .isEmpty()) {
            return previousLoad.watermark();
        }
        return reached.map(value -> Watermark.of(name.get(), value));
    }

    /** Finds the cursor's highest value. The source's own figure is not used where the rules filter or reject rows. */
    private Optional<TypedValue> highestCursor(Optional<Stage> stage) {
        boolean dropsRows = stage.filter(rows ->
                        rows.count(Verdict.REJECTED) > 0 || table.rules().where() != null)
                .isPresent();
        if (extraction.progress() instanceof Extraction.Progress.HighestCursor highest && !dropsRows) {
            return Optional.of(highest.value());
        }
        return column.flatMap(cursor -> stage)
                .flatMap(rows -> rows.highest(column(), asRead(), type(), Bounds.present(type(), request.now())));
    }
}
