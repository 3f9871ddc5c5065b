package io.smelter.load;

import io.smelter.control.history.Rejects;
import io.smelter.control.queue.Claim;
import io.smelter.control.state.LoadedFiles;
import io.smelter.control.state.TableState;
import io.smelter.control.state.Watermark;
import io.smelter.control.state.Watermarks;
import io.smelter.error.Failure;
import io.smelter.load.change.DimensionSwitch;
import io.smelter.load.check.Checks;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.StepReport;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.cursor.IncrementalRead;
import io.smelter.load.lookup.Repairs;
import io.smelter.load.mask.MaskChange;
import io.smelter.load.plan.InputFingerprint;
import io.smelter.load.plan.ReadPlan;
import io.smelter.load.plan.ReconcileSchedule;
import io.smelter.load.table.Target;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.graph.Project;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.store.FileSet;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table's part of a unit's transaction: decide what to read, load it, check it, and put it on record. */
final class TableLoad {
    private final LoadContext context;
    private final Project project;
    private final Claim claim;
    private final Session session;
    private final TableStateBuffer stateBuffer;
    private final StepReport report;
    private final Table table;
    private final Target target;
    private @Nullable FileSet files;

    TableLoad(LoadContext context, Claim claim, Session session, TableStateBuffer stateBuffer, StepReport report) {
        this.context = context;
        this.project = context.binder().project();
        this.claim = claim;
        this.session = session;
        this.stateBuffer = stateBuffer;
        this.report = report;
        this.table = report.table();
        PreviousLoad previousLoad = stateBuffer.previousLoadOf(table, project);
        report.startsFrom(previousLoad.watermark());
        previousLoad.requireNoLaterRunThan(claim.runId());
        this.target = Target.inspect(session, table, previousLoad);
        if (context.request().rebuilds(table.name())) {
            target.drop();
        }
    }

    StepReport report() {
        return report;
    }

    Target target() {
        return target;
    }

    /** In a group, the tables that this one reads may have loaded since it was inspected. */
    private PreviousLoad previousLoad() {
        PreviousLoad previousLoad = project.graph().unit(table).size() == 1
                ? target.previousLoad()
                : stateBuffer.previousLoadOf(table, project);
        return target.startsOver() ? previousLoad.forgotten() : previousLoad;
    }

    private FileSet files(PreviousLoad previousLoad) {
        if (files == null) {
            files = context.sources().files(table, previousLoad.files());
        }
        return files;
    }

    private ReadPlan plan(PreviousLoad previousLoad) {
        return ReadPlan.of(
                project,
                table,
                context.request(),
                previousLoad,
                ReadPlan.Moment.of(
                        project,
                        table,
                        context.request().params(),
                        files(previousLoad),
                        context.clock().instant()));
    }

    boolean isUnchanged() {
        PreviousLoad previousLoad = previousLoad();
        ReadPlan plan = plan(previousLoad);
        // A watermark that was reset or moved asks for a read.
        boolean asLeft = previousLoad
                .state()
                .filter(state -> Objects.equals(
                        state.lineage().watermark(),
                        previousLoad.watermark().map(Watermark::value).orElse(null)))
                .isPresent();
        Optional<String> inputs = InputFingerprint.hash(context, table, plan, files(previousLoad), previousLoad);
        return asLeft
                && inputs.isPresent()
                && !context.request().fullRefresh()
                && !context.request().reconcile()
                && !plan.reconciles()
                && inputs.equals(
                        previousLoad.state().map(state -> state.lineage().inputs()))
                && InputFingerprint.decideTheRows(project, table);
    }

    void run() {
        // A script has run by now, and its time counts.
        if (!(table.write() instanceof Write.Script)) {
            report.start();
        }
        report.doing(this::load);
        report.finish();
    }

    /** Why files that are not ready keep the table, and so its whole group, as it is. */
    Optional<String> reasonToWait() {
        return target.previousLoad()
                .state()
                .filter(last -> table.source() instanceof Source.File)
                .flatMap(last ->
                        files(previousLoad()).reasonToWait(table, last.layout().remembered()));
    }

    /** Passes over the table. A rebuild has dropped it by now, and so has to fail. */
    boolean waitFor(String reason) {
        if (target.startsOver()) {
            throw new Failure(reason);
        }
        report.warn(reason);
        report.passOver();
        return true;
    }

    private boolean load() {
        PreviousLoad previousLoad = previousLoad();

        ReadPlan plan = plan(previousLoad);
        Optional<String> inputs = InputFingerprint.hash(context, table, plan, files(previousLoad), previousLoad);
        MaskChange masks = new MaskChange(session, project, stateBuffer, target, previousLoad);
        masks.requireFollowable();
        masks.requireCleanInputs();
        if (!context.request().force()) {
            DimensionSwitch.requireNone(target, previousLoad, project);
        }
        Loaded loaded;
        if (table.write() instanceof Write.Script) {
            loaded = Loaded.withoutRows(List.of(), true);
        } else if (table.write() instanceof Write.View) {
            boolean asBefore = inputs.isPresent()
                    && inputs.equals(
                            previousLoad.state().map(state -> state.lineage().inputs()));
            loaded = Loaded.withoutRows(Column.names(target.defineView(context.binder())), !asBefore);
        } else {
            report.reading(plan.range().explanation());
            plan.warning().ifPresent(report::warn);
            if (plan.range() instanceof Range.None) {
                report.passOver();
                return true;
            }
            ReadRequest request = new ReadRequest(
                    table,
                    IncrementalRead.toAsk(session, previousLoad, plan.range()),
                    files(previousLoad),
                    target.loadedBefore(),
                    report.startedAt());
            Optional<Loaded> rows =
                    new RowLoad(context, claim, session, target, previousLoad, plan, report).run(request);
            if (rows.isEmpty()) {
                report.warn("No rows have come yet, and no columns are declared, so there is no table yet.");
                return true;
            }
            loaded = rows.get();
            long before = previousLoad.state().map(TableState::rowCount).orElse(0L);
            if (before > 0 && !target.isGuarded() && Objects.equals(loaded.rowCount(), 0L)) {
                report.warn("The table had " + before
                        + " rows, and its query now gives none. The check rows: {min: 1} would refuse that.");
            }
        }
        // A table that is made empty, to wait for its first push, has nothing to check yet.
        if (!(table.source() instanceof Source.Push) || context.sources().hasBodyFor(table)) {
            new Checks(session, context.binder(), table, context.clock().instant()).run(report);
        }
        record(loaded, previousLoad, plan.logic(), inputs.orElse(null));
        masks.record(claim.runId(), report::warn);
        return true;
    }

    /** A model hands on the older rows that its inputs have loaded, so the cursor tables above it have to reconcile. */
    private TableState.ChangeMarkers.Effect passingOnOlderRows(
            TableState.ChangeMarkers.Effect own, PreviousLoad previousLoad) {
        boolean passesOn = own.changed()
                && !table.extract().canBackfill()
                && ReconcileSchedule.inputsThatGiveRows(project, table, previousLoad).stream()
                        .flatMap(input -> previousLoad.of(input).stream())
                        .anyMatch(input -> input.lineage().backdatedIn() > previousLoad.lastLoadId());
        return new TableState.ChangeMarkers.Effect(
                own.created(), own.changed(), own.updated(), own.removed(), own.backdated() || passesOn);
    }

    private void record(Loaded loaded, PreviousLoad previousLoad, String logic, @Nullable String inputs) {
        long id = claim.loadId();
        TableState.ChangeMarkers lineage = TableState.ChangeMarkers.after(
                previousLoad.state().map(TableState::lineage),
                id,
                passingOnOlderRows(loaded.effect(), previousLoad),
                logic,
                inputs,
                loaded.watermark().map(Watermark::value).orElse(null),
                loaded.incremental().orElse(null));
        TableState.Layout layout = new TableState.Layout(
                table.write().mode(),
                loaded.columns(),
                table.rules().key(),
                table.dimension().surrogateKey(),
                loaded.versioned(),
                table.rules().masks(),
                Repairs.meanings(table, project),
                target.formerTypes(),
                List.of(),
                loaded.remembered());
        boolean smelters = target.isSmelters() && !(table.write() instanceof Write.Script);
        stateBuffer.record(
                target.name(),
                new TableState(smelters, layout, lineage, loaded.rowCount(), claim.runId(), id, report.startedAt()));

        report.reaches(loaded.watermark());
        // A table that is no longer incremental must not find an old position again if it becomes so once more.
        boolean hadWatermark = target.previousLoad()
                .state()
                .map(state -> state.lineage().watermark())
                .isPresent();
        if (hadWatermark || table.extract().watermarkOf().isPresent()) {
            stateBuffer.later(() -> new Watermarks(session)
                    .move(target.name(), loaded.watermark(), claim.runId(), null, report.startedAt()));
        }
        boolean wasFlushed = target.previousLoad()
                        .state()
                        .map(state -> state.layout().write())
                        .filter(mode -> !mode.equals(layout.write()))
                        .isPresent()
                && table.isFlushed();
        if (target.startsOver() || wasFlushed) {
            stateBuffer.later(() -> new LoadedFiles(session).forget(target.name()));
        }
        stateBuffer.later(() -> new LoadedFiles(session).add(target.name(), loaded.files(), id));
        if (context.request().rebuilds(table.name())) {
            stateBuffer.later(() -> new Rejects(session).forget(table.name(), claim.runId()));
        }
    }
}
