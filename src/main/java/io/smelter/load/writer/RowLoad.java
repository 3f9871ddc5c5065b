package io.smelter.load.writer;

import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.LoadedFile;
import io.smelter.control.state.TableState;
import io.smelter.control.state.Watermark;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.change.ColumnTypeMigration;
import io.smelter.load.change.RenamedFiles;
import io.smelter.load.change.SourceTextRestorer;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.StepReport;
import io.smelter.load.cursor.IncrementalRead;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.merge.MergeWriter;
import io.smelter.load.stage.RowValidator;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.SupersededFutureRows;
import io.smelter.load.stage.TruncatedTieGuard;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Indexes;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.load.table.WriteResult;
import io.smelter.load.write.InsertWriter;
import io.smelter.load.write.PlaceholderMembers;
import io.smelter.load.write.ShrinkGuard;
import io.smelter.load.write.Window;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.CursorProbe;
import io.smelter.source.Extraction;
import io.smelter.source.Position;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;

/**
 * Takes a batch that has been read and mapped into its table.
 *
 * <ol>
 *   <li>Stored columns whose type has changed are converted, and the batch is narrowed to the cursor's range, typed, and
 *       joined by the rows that reconciling finds.
 *   <li>If the table starts empty and no row is expected to be bad, the rows are inserted directly.
 *   <li>Otherwise, or if one was bad after all, each row gets a verdict in a stage. The rejects are stored, and the
 *       {@link Strategy} writes the accepted rows.
 *   <li>The guards run, and the watermark and the row count are worked out for the caller to record.
 * </ol>
 */
final class RowLoad {
    /** Writes a stage's accepted rows: {@link #merge} or {@link #clearAndInsert}. */
    interface Strategy {
        WriteResult write(RowLoad load, Stage stage);
    }

    private static final long LARGEST_TABLE_THAT_IS_RECOUNTED = 100_000;

    private final LoadContext context;
    private final long runId;
    private final Session session;
    private final Target target;
    private final Table table;
    private final PreviousLoad previousLoad;
    private final StepReport report;
    private final Stamp stamp;
    private final Workspace workspace;
    private final ReadRequest request;
    private final Extraction extraction;
    private final ColumnMapping mapping;
    private final StoredRows stored;
    private final IncrementalRead read;
    private final Lookups lookups;
    private final Inserter inserter;
    private final InsertWriter inserts;

    RowLoad(TableContext table, WriteRequest write, RowPipeline.Input input) {
        this.context = table.run();
        this.runId = write.runId();
        this.session = table.session();
        this.target = table.target();
        this.table = table.table();
        this.previousLoad = table.previousLoad();
        this.report = write.report();
        this.stamp = table.stamp();
        this.workspace = input.workspace();
        this.request = input.request();
        this.extraction = input.extraction();
        this.mapping = input.mapping();
        this.stored = new StoredRows(session, target, mapping, stamp);
        new ColumnTypeMigration(context, session, target, mapping).apply(stamp, workspace::warn);
        this.read = new IncrementalRead(
                workspace, context.binder(), stored, previousLoad, write.plan(), request, extraction);
        // The source has been asked everything, so its connection need not wait for the write.
        extraction.probe().ifPresent(CursorProbe::close);
        this.lookups = new Lookups(workspace, context.binder(), target, mapping, previousLoad, stamp);
        this.inserter = new Inserter(session, context.project(), target, mapping, stamp);
        this.inserts = new InsertWriter(session, target, mapping, inserter, lookups);
    }

    LoadResult run(Strategy strategy) {
        PlaceholderMembers members = new PlaceholderMembers(session, target, mapping, inserter);
        members.requireNoKeyAtRisk();
        Batch batch = read.batch();
        boolean triesDirect =
                !read.range().needsStage() && !read.reconciles() && inserts.canTryDirect(batch, extraction.scope());
        Optional<WriteResult> direct = triesDirect ? inserts.tryDirect(batch) : Optional.empty();
        if (direct.isPresent()) {
            return finish(direct.get(), Optional.empty(), false);
        }
        Stage stage = validate(!triesDirect && RowValidator.expectsNoRejects(table, batch));
        target.prepare(mapping);
        new SourceTextRestorer(context, stored).apply(stage.accepted());
        new TruncatedTieGuard(workspace, target, mapping).check(stage, request.range());
        boolean renamed = new RenamedFiles(workspace, target, mapping, stamp).updatePaths(extraction.files());
        lookups.repair();
        List<Long> membersBefore = members.keptByWrite();
        WriteResult written = read.deleteMissing(stage).plus(strategy.write(this, stage));
        members.requireUnusedKeys(membersBefore);
        return finish(written, Optional.of(stage), renamed);
    }

    /** Gives each row its verdict, stores the rejects, and fails on too many of them or on a duplicate key. */
    private Stage validate(boolean expectsNoFault) {
        Stage stage = read.validate(expectsNoFault);
        report.count(stage.notAccepted());
        stage.storeRejects(runId, () -> read.countedRejects(stage), report, workspace::warn);
        stage.requireOneRowPerKey();
        new SupersededFutureRows(session, stage, mapping).warnOfAny(workspace::warn);
        return stage;
    }

    WriteResult merge(Stage stage) {
        boolean batchWins = read.batchWins()
                || (scope() == Extraction.Scope.COMPLETE && table.write().missing() == Write.Missing.DELETE);
        return new MergeWriter(workspace, target, mapping, inserter, lookups, stamp)
                .write(stage, scope(), rangeRead(), batchWins);
    }

    WriteResult clearAndInsert(Stage stage) {
        return inserts.write(stage, new Window(session, target, mapping, read.range(), rangeRead()), replacedFiles());
    }

    private Extraction.Scope scope() {
        return request.range() instanceof Range.All all && !all.findsMissing()
                ? Extraction.Scope.PARTIAL
                : extraction.scope();
    }

    /** Gives the range that the batch covers. A source may find that it has to give everything. */
    private Range rangeRead() {
        return scope() == Extraction.Scope.COMPLETE ? new Range.All("") : request.range();
    }

    private List<String> replacedFiles() {
        boolean replaces = table.write().changedFiles() == Write.ChangedFiles.REPLACE;
        return extraction.files().stream()
                .filter(file -> file.formerName() == null)
                .map(LoadedFile::name)
                .filter(name -> replaces && request.files().wasLoaded(name))
                .toList();
    }

    private LoadResult finish(WriteResult written, Optional<Stage> stage, boolean renamedFiles) {
        report.count(report.rows().plus(written.counts()));
        requireAllRead(extraction.batch(), read);
        Optional<Watermark> watermark = read.range().nextWatermark(stage, session);
        boolean backdated = read.report(stage, written.counts().missing(), report);
        Optional<IncrementalState> incremental = read.nextState(stage, watermark);
        if (written.removed() + written.counts().updated() > 0) {
            workspace.overwrote();
        }
        boolean relabelled = new PlaceholderMembers(session, target, mapping, inserter).ensure();
        report.lookedUp(lookups.finish(report::warn));
        workspace.finish();
        if (!context.request().force()) {
            new ShrinkGuard(session, target, context.project()).check(written);
        }
        Indexes.ensure(target, mapping);
        var effect = effect(written, lookups.repairedAny() || relabelled || renamedFiles, backdated);
        long rows = previousLoad
                .state()
                .map(TableState::rowCount)
                .filter(known -> !effect.changed())
                .orElseGet(() -> rowCount(written));
        List<String> versioned = Column.names(mapping.attributes()).stream()
                .filter(name -> table.scd(name) == Scd.VERSIONED)
                .toList();
        Optional<Position> position =
                extraction.position().filter(reached -> !(request.range() instanceof Range.Between));
        return new LoadResult(
                mapping.sourceColumnNames(),
                versioned,
                rows,
                effect,
                watermark,
                position,
                extraction.files(),
                incremental,
                workspace.observations().after());
    }

    /** Compares the rows read with the source's own count, because a parser may drop a line silently. */
    private void requireAllRead(Batch whole, IncrementalRead incremental) {
        if (whole.size().isPresent()) {
            long read = incremental
                    .rowsSeen(report.rows().read())
                    .orElseGet(() -> whole.session().count(whole.rows().query()));
            if (read != whole.size().getAsLong()) {
                throw new Failure(
                        ErrorCode.ROW_COUNT_MISMATCH,
                        "The source has {} rows, but {} were read. Nothing was changed.",
                        whole.size().getAsLong(),
                        read);
            }
        }
    }

    /**
     * Gives the table's row count. A server counts by scanning, so a small load into a large table adds to the last
     * count instead.
     */
    private long rowCount(WriteResult written) {
        if (table.isEmptiedEachLoad() && table.dimension().surrogateKey() == null) {
            return written.added();
        }
        long before = previousLoad.state().map(TableState::rowCount).orElse(0L);
        boolean isSmallLoad =
                before > LARGEST_TABLE_THAT_IS_RECOUNTED && written.counts().read() < before / 100;
        return isSmallLoad
                        && target.isMadeBySmelter()
                        && !target.startsEmpty()
                        && written.growth().isPresent()
                ? before + written.growth().getAsLong()
                : session.count(Query.allOf(target.quoted()));
    }

    private TableState.ChangeMarkers.Effect effect(WriteResult written, boolean repaired, boolean backdated) {
        boolean removed = table.isEmptiedEachLoad() || (written.removed() > 0 && !target.flagsDeletes());
        boolean updated = repaired || target.rewroteRows() || written.updated() || written.removed() > 0;
        boolean changed = removed || updated || target.wasAltered() || written.added() > 0;
        // A column that is added or retyped changes stored rows without stamping them, as a removal does.
        return new TableState.ChangeMarkers.Effect(
                table.isEmptiedEachLoad(), changed, updated, removed || target.wasAltered(), changed && backdated);
    }
}
