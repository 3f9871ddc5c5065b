package io.smelter.load;

import static io.smelter.error.Message.data;

import io.smelter.control.queue.Claim;
import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.LoadedFile;
import io.smelter.control.state.TableState;
import io.smelter.control.state.Watermark;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.change.RenamedFiles;
import io.smelter.load.change.Respelling;
import io.smelter.load.change.Retyping;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.StepReport;
import io.smelter.load.cursor.IncrementalRead;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.mask.MaskedErrorScrubber;
import io.smelter.load.merge.MergeWriter;
import io.smelter.load.plan.ReadPlan;
import io.smelter.load.stage.CutTies;
import io.smelter.load.stage.OvertakenRows;
import io.smelter.load.stage.RowValidator;
import io.smelter.load.stage.Stage;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Indexes;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.load.table.Written;
import io.smelter.load.write.InsertWriter;
import io.smelter.load.write.Members;
import io.smelter.load.write.ShrinkGuard;
import io.smelter.load.write.Window;
import io.smelter.project.Scd;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.CursorProbe;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The way of a table's rows: read, type, screen, write, look up. */
final class RowLoad {

    private static final long LARGEST_TABLE_THAT_IS_RECOUNTED = 100_000;

    private final LoadContext context;
    private final Claim claim;
    private final Session session;
    private final Target target;
    private final Table table;
    private final PreviousLoad previousLoad;
    private final ReadPlan plan;
    private final StepReport report;
    private final Stamp stamp;

    RowLoad(
            LoadContext context,
            Claim claim,
            Session session,
            Target target,
            PreviousLoad previousLoad,
            ReadPlan plan,
            StepReport report) {
        this.context = context;
        this.claim = claim;
        this.session = session;
        this.target = target;
        this.table = target.table();
        this.previousLoad = previousLoad;
        this.plan = plan;
        this.report = report;
        this.stamp = new Stamp(claim.loadId(), report.startedAt());
    }

    /** Nothing, if not even the columns are known yet. */
    Optional<Loaded> run(ReadRequest request) {
        MaskedErrorScrubber scrubber = new MaskedErrorScrubber(table);
        Supplier<Optional<Loaded>> load = () -> load(request, warning -> report.warn(scrubber.scrubbed(warning)));
        return scrubber.over(() -> table.source() instanceof Source.Model model
                ? context.binder().selectingFrom(model.sql(), load)
                : load.get());
    }

    private Optional<Loaded> load(ReadRequest request, Consumer<Message> warn) {
        try (Workspace workspace = new Workspace(
                context.warehouse(), context.sources().spool(), session, warn, previousLoad.remembered())) {
            Extraction extraction = context.sources().read(request, workspace);
            ColumnMapping mapping;
            IncrementalRead read;
            try {
                if (extraction.batch().columns().isEmpty()) {
                    return Optional.empty();
                }
                mapping = ColumnMapping.plan(
                        target, extraction.batch(), context.binder().project(), report.startedAt(), report::warn);
                new Retyping(context, session, target, mapping).apply(stamp, text -> warn.accept(data(text)));
                read = new IncrementalRead(
                        workspace,
                        context.binder(),
                        new StoredRows(session, target, mapping, stamp),
                        previousLoad,
                        plan,
                        request,
                        extraction);
            } finally {
                extraction.probe().ifPresent(CursorProbe::close);
            }
            return Optional.of(write(workspace, request, extraction, mapping, read));
        }
    }

    private Loaded write(
            Workspace workspace,
            ReadRequest request,
            Extraction extraction,
            ColumnMapping mapping,
            IncrementalRead read) {
        Batch batch = read.batch();
        Lookups lookups = new Lookups(session, context.binder(), target, mapping, previousLoad, stamp);
        Inserter inserter = new Inserter(session, context.binder().project(), target, mapping, stamp);
        InsertWriter flush = new InsertWriter(session, target, mapping, inserter, lookups);

        Optional<Stage> stage = Optional.empty();
        boolean triesDirect =
                !read.range().needsStage() && !read.reconciles() && flush.canTryDirect(batch, extraction.scope());
        Optional<Written> direct = triesDirect ? flush.tryDirect(batch) : Optional.empty();
        Written written;
        boolean renamed = false;
        if (direct.isPresent()) {
            written = direct.get();
        } else {
            Stage screened = read.screen(!triesDirect && RowValidator.expectsNoFault(table, batch));
            report.count(screened.screenedOut());
            screened.keepRejects(claim.runId(), () -> read.countedRejects(screened), report, workspace::warn);
            screened.requireOneRowPerKey();
            new OvertakenRows(session, screened, mapping).warnOfAny(workspace::warn);
            stage = Optional.of(screened);
            target.prepare(mapping);
            new Respelling(context, new StoredRows(session, target, mapping, stamp)).apply(screened.accepted());
            new CutTies(workspace, target, mapping).refuse(screened, request.range());
            renamed = new RenamedFiles(workspace, target, mapping, stamp).follow(extraction.files());
            lookups.repair();
            Extraction.Scope scope = request.range() instanceof Range.All all && !all.findsMissing()
                    ? Extraction.Scope.PARTIAL
                    : extraction.scope();
            Range range = scope == Extraction.Scope.COMPLETE ? new Range.All("") : request.range();
            written = read.deleteMissing(screened)
                    .plus(
                            table.write() instanceof Write.Merge
                                            || (table.write() instanceof Write.Append && !table.isKeylessAppend())
                                    ? new MergeWriter(workspace, target, mapping, inserter, lookups, stamp)
                                            .write(
                                                    screened,
                                                    scope,
                                                    range,
                                                    read.batchWins()
                                                            || (scope == Extraction.Scope.COMPLETE
                                                                    && table.write()
                                                                                    .missing()
                                                                            == Write.Missing.DELETE))
                                    : flush.write(
                                            screened,
                                            new Window(session, target, mapping, read.range(), range),
                                            replacedFiles(request, extraction)));
        }
        report.count(report.rows().plus(written.counts()));
        requireAllRead(extraction.batch(), read);
        Optional<Watermark> watermark = read.range().nextWatermark(stage, session);
        boolean backdated = read.report(stage, written.counts().missing(), report);
        Optional<IncrementalState> incremental = read.remember(stage, watermark);
        if (written.lost() + written.counts().updated() > 0) {
            workspace.overwrote();
        }
        boolean relabelled = new Members(session, target, mapping, inserter).ensure();
        report.lookedUp(lookups.finish(report::warn));
        workspace.finish();
        if (!context.request().force()) {
            new ShrinkGuard(session, target, context.binder().project()).check(written);
        }
        Indexes.ensure(target, mapping);
        var effect = effect(written, lookups.repairedAny() || relabelled || renamed, backdated);
        long rows = previousLoad
                .state()
                .map(TableState::rowCount)
                .filter(known -> !effect.changed())
                .orElseGet(() -> rowCount(written));
        List<String> versioned = Column.names(mapping.attributes()).stream()
                .filter(name -> table.scd(name) == Scd.VERSIONED)
                .toList();
        return new Loaded(
                mapping.sourced(),
                versioned,
                rows,
                effect,
                watermark,
                extraction.files(),
                incremental,
                workspace.observations().after());
    }

    private List<String> replacedFiles(ReadRequest request, Extraction extraction) {
        boolean replaces =
                table.write() instanceof Write.Append append && append.changedFiles() == Write.ChangedFiles.REPLACE;
        return extraction.files().stream()
                .filter(file -> file.formerName() == null)
                .map(LoadedFile::name)
                .filter(name -> replaces && request.files().wasLoaded(name))
                .toList();
    }

    /** A parser that drops a line says nothing, so its rows are counted against the source's own count. */
    private void requireAllRead(Batch whole, IncrementalRead incremental) {
        if (whole.size().isPresent()) {
            long read = incremental
                    .rowsSeen(report.rows().read())
                    .orElseGet(() -> whole.session().count(whole.rows().query()));
            if (read != whole.size().getAsLong()) {
                throw new Failure("The source has " + whole.size().getAsLong() + " rows, but " + read
                        + " were read. Nothing was changed.");
            }
        }
    }

    /** A server counts by scanning, which a small load into a large table must not pay for each time. */
    private long rowCount(Written written) {
        if (table.isFlushed() && table.dimension().surrogateKey() == null) {
            return written.gained();
        }
        long before = previousLoad.state().map(TableState::rowCount).orElse(0L);
        boolean isSlight =
                before > LARGEST_TABLE_THAT_IS_RECOUNTED && written.counts().read() < before / 100;
        return isSlight
                        && target.isSmelters()
                        && !target.startsEmpty()
                        && written.growth().isPresent()
                ? before + written.growth().getAsLong()
                : session.count(Query.allOf(target.name().quoted()));
    }

    private TableState.ChangeMarkers.Effect effect(Written written, boolean repaired, boolean backdated) {
        boolean removed = table.isFlushed() || (written.lost() > 0 && !target.flagsDeletes());
        boolean updated = repaired || target.rewroteRows() || written.updated() || written.lost() > 0;
        boolean changed = removed || updated || target.wasAltered() || written.gained() > 0;
        // A column that is added or retyped changes stored rows without stamping them, as a removal does.
        return new TableState.ChangeMarkers.Effect(
                table.isFlushed(), changed, updated, removed || target.wasAltered(), changed && backdated);
    }
}
