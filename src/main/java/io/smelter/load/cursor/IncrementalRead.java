package io.smelter.load.cursor;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.IncrementalState.Gap;
import io.smelter.control.state.Watermark;
import io.smelter.control.state.Watermarks;
import io.smelter.error.Message;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.StepReport;
import io.smelter.load.merge.MissingKeys;
import io.smelter.load.plan.ReadPlan;
import io.smelter.load.plan.ReconcileSchedule;
import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.RowValidator;
import io.smelter.load.stage.Stage;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.load.table.WriteResult;
import io.smelter.project.Extract;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.project.WriteTrait;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.source.convert.Conversion;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Session;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One load's read of a table that may be incremental. Its steps come in this order:
 *
 * <ol>
 *   <li>The constructor narrows the extracted rows to the {@link CursorRange}. If the plan asks for it, or
 *       {@link NumberGaps} shows a late number, it runs a {@link Reconciliation} and extends the batch by the missed
 *       rows.
 *   <li>{@link #validate} stages the batch. Of the rows behind the watermark it keeps only the missed ones.
 *   <li>{@link #deleteMissing} deletes the stored keys that the source lacks, if that was asked for.
 *   <li>After the write, {@link #report} says what was found, and {@link #nextState} gives what the next load needs.
 * </ol>
 */
public final class IncrementalRead {
    private final Workspace workspace;
    private final Session session;
    private final SqlBinder binder;
    private final StoredRows stored;
    private final Target target;
    private final Table table;
    private final PreviousLoad previousLoad;
    private final ReadPlan plan;
    private final Stamp stamp;
    private final ColumnMapping mapping;
    private final Extraction extraction;
    private final CursorRange range;
    private final PreviousRejects rejects;
    private final Optional<Reconciliation> reconciliation;
    private final Optional<Batch> extended;
    private final Batch batch;

    /** Runs every query on the source, so that the caller can close it before the write. */
    public IncrementalRead(
            Workspace workspace,
            SqlBinder binder,
            StoredRows stored,
            PreviousLoad previousLoad,
            ReadPlan plan,
            ReadRequest request,
            Extraction extraction) {
        this.workspace = workspace;
        this.session = workspace.load();
        this.binder = binder;
        this.stored = stored;
        this.target = stored.target();
        this.table = target.table();
        this.previousLoad = previousLoad;
        this.plan = plan;
        this.stamp = stored.stamp();
        this.mapping = stored.mapping();
        this.extraction = extraction;
        this.range = new CursorRange(
                mapping,
                request,
                extraction,
                previousLoad,
                session.dialect(),
                (read, wanted) -> Conversion.apply(workspace, read, wanted, new RowValidator.Filter(table)::reads));
        this.rejects = new PreviousRejects(session, target, mapping, range, previousLoad);
        this.reconciliation = reason(request.range()).map(reason -> {
            target.prepare(mapping);
            return new Reconciliation(workspace, binder, stored, range, reason, skipped(session, previousLoad));
        });
        this.extended = reconciliation.flatMap(Reconciliation::extendedBatch);
        this.batch = extended.orElseGet(range::typedInRange);
    }

    /**
     * Gives the range to ask the source for. A reconcile need not read the rows that were skipped from the very start.
     */
    public static Range rangeToRead(Session session, PreviousLoad previousLoad, Range planned) {
        if (!(planned instanceof Range.Since since) || since.reconcile().isEmpty()) {
            return planned;
        }
        Range.Reconcile reconcile = since.reconcile().get();
        return skipped(session, previousLoad)
                .floor()
                .map(floor -> (Range) new Range.Since(since.watermark(), Optional.of(noEarlierThan(floor, reconcile))))
                .orElse(planned);
    }

    private static Range.Reconcile noEarlierThan(TypedValue floor, Range.Reconcile reconcile) {
        boolean isLater = reconcile.from() != null
                && Bounds.compare(
                                Bounds.reconciledFrom(floor.type(), reconcile.from())
                                        .value(),
                                floor.value())
                        > 0;
        return isLater ? reconcile : new Range.Reconcile(reconcile.purpose(), reconcile.why(), floor.toString());
    }

    private static SkippedRanges skipped(Session session, PreviousLoad previousLoad) {
        return SkippedRanges.of(
                new Watermarks(session)
                        .movesByHand(
                                previousLoad.recordedAs(),
                                Instant.ofEpochMilli(previousLoad.incremental().readInFullAt())),
                SqlType.parse(previousLoad.watermark().orElseThrow().type()));
    }

    private Optional<Range.Reconcile> reason(Range asked) {
        if (!(asked instanceof Range.Since since)
                || !(table.extract() instanceof Extract.Cursor cursor)
                || extraction.scope() != Extraction.Scope.PARTIAL) {
            return Optional.empty();
        }
        String from = cursor.reconcile().from();
        return since.reconcile()
                .or(() -> lateNumbers()
                        .map(late ->
                                from == null ? late : noEarlierThan(Bounds.reconciledFrom(range.type(), from), late)));
    }

    /** Counts the watched gaps again, and gives a reconcile from the first whose rows have changed. */
    private Optional<Range.Reconcile> lateNumbers() {
        List<Gap> seen = gapsBehind();
        if (seen.isEmpty()) {
            return Optional.empty();
        }
        List<Gap> present = extraction.probe().map(probe -> probe.count(seen)).orElseGet(() -> {
            Batch whole = range.typedWithin(Bounds.NONE);
            return gaps().count(whole.session(), whole.rows().query(), seen);
        });
        return NumberGaps.firstChanged(seen, present).map(ReconcileSchedule::reconcileFrom);
    }

    /** Gives the watched ranges that lie before this load's range. */
    private List<Gap> gapsBehind() {
        return previousLoad.incremental().gaps().stream()
                .filter(gap -> watchesGaps()
                        && NumberGaps.lowerBound(range.bounds())
                                .filter(lower -> gap.to().compareTo(lower) <= 0)
                                .isPresent())
                .toList();
    }

    private boolean watchesGaps() {
        return table.extract() instanceof Extract.Cursor cursor
                && !cursor.isLoadId()
                && range.type().isExactNumber()
                && range.column().type().isExactNumber()
                && !ReconcileSchedule.isAtEveryLoad(table, cursor.reconcile());
    }

    private NumberGaps gaps() {
        return new NumberGaps(range.column(), mapping.key().equals(List.of(range.column())), stamp.loadedAt());
    }

    public CursorRange range() {
        return range;
    }

    public Batch batch() {
        return batch;
    }

    public boolean reconciles() {
        return reconciliation.isPresent();
    }

    /** Gives the number of rows in the source, if the batch or the reconcile's scan had them all. */
    public Optional<Long> rowsSeen(long inBatch) {
        return batch.size().isPresent()
                ? Optional.of(inBatch)
                : reconciliation.flatMap(Reconciliation::rowsOfWholeSource);
    }

    /** Gives each row of the batch its verdict. */
    public Stage validate(boolean expectsNoRejects) {
        RowValidator validator = new RowValidator(workspace, binder, target, mapping, extraction.scope());
        var kept = new RowValidator.Kept(
                extended.map(rows -> reconciliation.orElseThrow().keepCondition(rejects)), excludesRowsOfOtherParams());
        return kept.equals(RowValidator.Kept.ALL)
                ? validator.stage(batch, expectsNoRejects)
                : validator.stageOnly(batch, kept);
    }

    /**
     * Gives a condition that leaves out the rows which are unchanged in the source, and filtered only because a param
     * has another value. They must not be deleted as rows that have left the table's {@code where}.
     */
    private Optional<String> excludesRowsOfOtherParams() {
        UserSql where = table.rules().where();
        boolean applies = plan.range() instanceof Range.Since
                && table.extract() instanceof Extract.Cursor
                && table.has(WriteTrait.UPDATES_BY_KEY)
                && table.write().missing() == Write.Missing.DELETE
                && where != null
                && !where.text().params().isEmpty();
        if (!applies) {
            return Optional.empty();
        }
        target.prepare(mapping);

        // A _load_id cursor is not stored, and reads a row again only if the row has changed.
        return Column.find(mapping.writtenColumns(), range.column().name())
                .map(cursor -> "%s or not exists (select 1 from (%s) d where %s and not %s)"
                        .formatted(
                                DeleteReason.isNotFilteredOut(),
                                target.liveRows().sql(),
                                stored.sameKey(),
                                stored.differIn(List.of(cursor))));
    }

    /** Counts the stage's rejects that have counted toward {@code max_rejects} in an earlier load. */
    public long countedRejects(Stage stage) {
        return plan.range() instanceof Range.Since && table.extract() instanceof Extract.Cursor
                ? rejects.counted(stage)
                : 0;
    }

    /** Says whether reconciling lets the batch win over newer stored rows. */
    public boolean batchWins() {
        return reconciliation.filter(Reconciliation::batchWins).isPresent();
    }

    /** Deletes the stored keys that this read shows to be gone. It must run before the batch is written. */
    public WriteResult deleteMissing(Stage stage) {
        if (plan.range() instanceof Range.All all
                && !all.findsMissing()
                && table.extract() instanceof Extract.ChangeFeed
                && table.write().missing() == Write.Missing.DELETE) {
            MissingKeys missing = new MissingKeys(stored, workspace::warn);
            missing.deleteUnlessOnlyFiltered(stage);
            return missing.written();
        }
        return reconciliation.map(Reconciliation::deleteMissing).orElse(WriteResult.NOTHING);
    }

    /** Tells what reconciling found, and says whether rows from behind the watermark may have been written. */
    public boolean report(Optional<Stage> stage, long missingKeys, StepReport report) {
        long missed = stage.filter(rows -> extended.isPresent())
                .map(rows -> reconciliation.orElseThrow().countMissed(rows))
                .orElse(0L);
        reconciliation.map(Reconciliation::reason).ifPresent(reason -> {
            Message rowsFound = safe(missed + (missed == 1 ? " row" : " rows"));
            String found = rowsFound.text() + " behind the watermark"
                    + (missingKeys == 0 ? "" : ", and " + missingKeys + " stored keys that the source lacks");
            report.reading(new Range.Since(((Range.Since) plan.range()).watermark(), Optional.of(reason)).explanation()
                    + "; that found " + found);
            if (missed > 0 && reason.purpose().isRegular()) {
                report.warn(Message.of("Reconciling loaded {} that the cursor had missed.", rowsFound));
            }
        });
        return missed > 0
                || (!(table.extract() instanceof Extract.Everything)
                        && (plan.range() instanceof Range.Between || isComplete()));
    }

    private boolean isComplete() {
        return plan.range() instanceof Range.All || extraction.scope() == Extraction.Scope.COMPLETE;
    }

    /** Stores the rejects, and gives the state for the next load. A table that always reads everything has none. */
    public Optional<IncrementalState> nextState(Optional<Stage> stage, Optional<Watermark> watermark) {
        boolean hasCursor = table.extract() instanceof Extract.Cursor;
        boolean hasRejects = rejects.store(stage.filter(rows -> hasCursor), isComplete() || target.startsOver());
        if (table.extract() instanceof Extract.Everything) {
            return Optional.empty();
        }
        IncrementalState last = previousLoad.incremental();
        if (plan.range() instanceof Range.Between) {
            return Optional.of(last.withRejects(hasRejects));
        }
        long now = stamp.loadedAt().toEpochMilli();
        boolean isReconciled = isComplete()
                || previousLoad.state().isEmpty()
                || (plan.range() instanceof Range.Since since
                        && since.reconcile()
                                .filter(reason -> reason.purpose().isRegular())
                                .isPresent());
        return Optional.of(new IncrementalState(
                isComplete() ? now : last.readInFullAt(),
                isReconciled ? now : last.reconciledAt(),
                isReconciled ? stamp.loadId() : last.reconciledIn(),
                isReconciled ? plan.snapshot().files() : last.files(),
                plan.snapshot().params(),
                hasRejects,
                watermark
                        .filter(mark -> watchesGaps())
                        .map(mark -> nextGaps(stage, mark))
                        .orElse(List.of())));
    }

    private List<Gap> nextGaps(Optional<Stage> stage, Watermark watermark) {
        NumberGaps gaps = gaps();
        BigDecimal from = NumberGaps.lowerBound(range.bounds()).orElse(null);
        BigDecimal to = NumberGaps.lowerBound(
                        Bounds.of(new Range.Since(watermark.value()), (Extract.Cursor) table.extract(), range.type()))
                .orElseThrow();
        List<Gap> passed = stage.map(rows -> gaps.find(session, rows.all(), from, to))
                .orElseGet(() -> gaps.find(batch.session(), batch.rows().query(), from, to));
        if (table.has(SourceTrait.OPAQUE_FILTER)) {
            // A source with an opaque filter must be read again to check its gaps. That pays only where a missing
            // number is a missing row.
            return gaps.worthWatching(passed.stream()
                    .filter(gap -> gaps.isUnique() && gap.from() != null)
                    .toList());
        }
        List<Gap> earlier =
                reconciliation.map(done -> done.recount(gaps, gapsBehind())).orElseGet(this::gapsBehind);
        return gaps.worthWatching(
                Stream.concat(earlier.stream(), passed.stream()).toList());
    }
}
