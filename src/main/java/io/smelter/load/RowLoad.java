package io.smelter.load;

import io.smelter.control.Claim;
import io.smelter.control.LoadedFile;
import io.smelter.control.TableState;
import io.smelter.control.Watermark;
import io.smelter.project.Limit;
import io.smelter.project.Scd;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.Extraction;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.convert.Conversion;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The way of a table's rows: read, type, screen, write, look up. */
final class RowLoad {
    private static final long SMALLEST_TABLE_THAT_SHRINKS = 100;
    private static final long LARGEST_TABLE_THAT_IS_RECOUNTED = 100_000;

    private final LoadContext context;
    private final Claim claim;
    private final Session session;
    private final Target target;
    private final Table table;
    private final Past past;
    private final StepReport report;
    private final Stamp stamp;

    RowLoad(LoadContext context, Claim claim, Session session, Target target, Past past, StepReport report) {
        this.context = context;
        this.claim = claim;
        this.session = session;
        this.target = target;
        this.table = target.table();
        this.past = past;
        this.report = report;
        this.stamp = new Stamp(claim.loadId(), report.startedAt());
    }

    /** Nothing, if not even the columns are known yet. */
    Optional<Loaded> run(ReadRequest request) {
        Discretion discretion = new Discretion(table);
        Supplier<Optional<Loaded>> load = () -> load(request, warning -> report.warn(discretion.scrubbed(warning)));
        return discretion.over(() -> table.source() instanceof Source.Model model
                ? context.binder().selectingFrom(model.sql(), load)
                : load.get());
    }

    private Optional<Loaded> load(ReadRequest request, Consumer<String> warn) {
        try (Workspace workspace =
                new Workspace(context.warehouse(), context.sources().spool(), session, warn)) {
            Extraction extraction = context.sources().read(request, workspace);
            if (extraction.batch().columns().isEmpty()) {
                return Optional.empty();
            }
            Landing landing =
                    Landing.plan(target, extraction.batch(), context.binder().project(), report::warn);
            CursorRange cursor = new CursorRange(table, landing, request, extraction, past);
            Batch batch = cursor.typedInRange(
                    read -> Conversion.apply(workspace, read, landing.wanted(), new Screen.Filter(table)::reads));
            Lookups lookups = new Lookups(session, context.binder(), target, landing, past, stamp);
            Inserter inserter = new Inserter(session, target, landing, stamp);
            Flush flush = new Flush(session, target, landing, inserter, lookups);

            Optional<Stage> stage = Optional.empty();
            boolean triesDirect = !cursor.needsStage() && flush.canTryDirect(batch, extraction.scope());
            Optional<Written> direct = triesDirect ? flush.tryDirect(batch) : Optional.empty();
            Written written;
            if (direct.isPresent()) {
                written = direct.get();
            } else {
                Stage screened = new Screen(workspace, context.binder(), table, landing, extraction.scope())
                        .stage(batch, !triesDirect && Screen.expectsNoFault(table, batch));
                account(screened, workspace);
                stage = Optional.of(screened);
                target.prepare(landing);
                lookups.repair();
                written = table.write() instanceof Write.Merge
                                || (table.write() instanceof Write.Append && !table.isKeylessAppend())
                        ? new Merge(workspace, target, landing, inserter, lookups, stamp)
                                .write(screened, extraction.scope(), request.range())
                        : flush.write(screened, cursor.bounds(), replacedFiles(request, extraction));
            }
            report.count(report.rows().plus(written.counts()));
            requireAllRead(extraction.batch(), batch);
            Optional<Watermark> watermark = cursor.nextWatermark(stage);
            workspace.finish();

            new Members(session, target, landing, inserter).ensure();
            report.lookedUp(lookups.finish(report::warn));
            guardAgainstShrinking(written);
            Indexes.ensure(target, landing);
            return Optional.of(loaded(landing, written, lookups.repairedAny(), watermark, extraction.files()));
        }
    }

    private void account(Stage stage, Workspace workspace) {
        report.count(stage.screenedOut());
        stage.keepRejects(claim.runId(), report, workspace::warn);
        stage.requireOneRowPerKey();
    }

    private List<String> replacedFiles(ReadRequest request, Extraction extraction) {
        boolean replaces =
                table.write() instanceof Write.Append append && append.changedFiles() == Write.ChangedFiles.REPLACE;
        return extraction.files().stream()
                .map(LoadedFile::name)
                .filter(name -> replaces && request.files().wasLoaded(name))
                .toList();
    }

    /** A parser that drops a line says nothing, so its rows are counted against the source's own count. */
    private void requireAllRead(Batch whole, Batch inRange) {
        if (whole.size().isPresent()) {
            long read = inRange.size().isPresent()
                    ? report.rows().read()
                    : whole.session().count(whole.rows().query());
            if (read != whole.size().getAsLong()) {
                throw new Failure("The source has " + whole.size().getAsLong() + " rows, but " + read
                        + " were read. Nothing was changed.");
            }
        }
    }

    private void guardAgainstShrinking(Written written) {
        long fewer = written.lost() - written.gained();
        if (!target.isGuarded() || context.request().force() || fewer <= 0) {
            return;
        }
        long after = session.count(target.liveRows());
        long before = after + fewer;
        Limit maxShrink = table.safeguards().maxShrink();
        if ((after == 0 || before >= SMALLEST_TABLE_THAT_SHRINKS) && maxShrink.isExceededBy(fewer, before)) {
            throw new Failure((after == 0
                            ? "This load would empty a table of " + before + " rows."
                            : "This load would shrink the table from " + before + " to " + after
                                    + " rows, by more than max_shrink (" + maxShrink + ").")
                    + " Check that the source is complete; if it is, start a new run with force.");
        }
    }

    /** A server counts by scanning, which a small load into a large table must not pay for each time. */
    private long rowCount(Written written) {
        if (table.isFlushed() && table.dimension().surrogateKey() == null) {
            return written.gained();
        }
        long before = past.state().map(TableState::rowCount).orElse(0L);
        boolean isSlight =
                before > LARGEST_TABLE_THAT_IS_RECOUNTED && written.counts().read() < before / 100;
        return isSlight
                        && target.isSmelters()
                        && !target.startsEmpty()
                        && written.growth().isPresent()
                ? before + written.growth().getAsLong()
                : session.count(Query.allOf(target.name().quoted()));
    }

    private Loaded loaded(
            Landing landing, Written written, boolean repaired, Optional<Watermark> watermark, List<LoadedFile> files) {
        boolean removed = table.isFlushed() || (written.lost() > 0 && !target.flagsDeletes());
        boolean updated = repaired || written.lost() + written.counts().updated() > 0;
        boolean changed = removed || updated || target.wasAltered() || written.gained() > 0;
        long rows =
                past.state().map(TableState::rowCount).filter(known -> !changed).orElseGet(() -> rowCount(written));
        List<String> versioned = Column.names(landing.attributes()).stream()
                .filter(name -> table.scd(name) == Scd.VERSIONED)
                .toList();
        var effect = new TableState.Lineage.Effect(table.isFlushed(), changed, updated, removed);
        return new Loaded(landing.sourced(), versioned, rows, effect, watermark, files);
    }
}
