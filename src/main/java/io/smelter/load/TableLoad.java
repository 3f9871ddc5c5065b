package io.smelter.load;

import io.smelter.control.history.Rejects;
import io.smelter.control.queue.Claim;
import io.smelter.control.state.LoadedFiles;
import io.smelter.control.state.TableState;
import io.smelter.control.state.Watermark;
import io.smelter.control.state.Watermarks;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.load.change.DimensionSwitch;
import io.smelter.load.check.Checks;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.StepReport;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.lookup.LookupRepair;
import io.smelter.load.mask.MaskChange;
import io.smelter.load.plan.InputFingerprint;
import io.smelter.load.plan.ReadPlan;
import io.smelter.load.plan.ReconcileSchedule;
import io.smelter.load.table.DefinitionChangeGuard;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.Target;
import io.smelter.load.writer.LoadResult;
import io.smelter.load.writer.TableContext;
import io.smelter.load.writer.TableWriters;
import io.smelter.load.writer.WriteRequest;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.source.Position;
import io.smelter.source.Range;
import io.smelter.source.SourceConnector;
import io.smelter.source.store.FileSet;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads one table inside its unit's transaction.
 *
 * <ol>
 *   <li>The constructor reads the table's last state, inspects the {@link Target}, and drops it for a rebuild.
 *   <li>A {@link ReadPlan} decides which range of the source to read.
 *   <li>Guards refuse a change of masks or of a dimension that the stored rows cannot follow.
 *   <li>The write mode's writer reads and writes the rows, and the table's checks run on the result.
 *   <li>The new state goes into the {@link TableStateBuffer}. After the commit, the source is told its position.
 * </ol>
 */
final class TableLoad {
    private static final Logger LOG = LoggerFactory.getLogger(TableLoad.class);

    private final LoadContext context;
    private final Project project;
    private final Claim claim;
    private final Session session;
    private final TableStateBuffer stateBuffer;
    private final StepReport report;
    private final Table table;
    private final Target target;
    private final SourceConnector source;
    private @Nullable FileSet files;
    private Optional<Position> position = Optional.empty();

    TableLoad(LoadContext context, Claim claim, Session session, TableStateBuffer stateBuffer, StepReport report) {
        this.context = context;
        this.project = context.project();
        this.claim = claim;
        this.session = session;
        this.stateBuffer = stateBuffer;
        this.report = report;
        this.table = report.table();
        this.source = context.connectors().of(table);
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

    /**
     * Gives the last load's state. In a group it is read again, since the inputs may have loaded after the inspection.
     */
    private PreviousLoad previousLoad() {
        PreviousLoad previousLoad = project.graph().unit(table).size() == 1
                ? target.previousLoad()
                : stateBuffer.previousLoadOf(table, project);
        return target.startsOver() ? previousLoad.cleared() : previousLoad;
    }

    private FileSet files(PreviousLoad previousLoad) {
        if (files == null) {
            files = source.listFiles(previousLoad.files(), context.clock().instant());
        }
        return files;
    }

    private ReadPlan plan(PreviousLoad previousLoad) {
        return ReadPlan.of(
                project,
                table,
                context.request(),
                previousLoad,
                ReadPlan.Snapshot.of(
                        project,
                        table,
                        context.request().params(),
                        files(previousLoad),
                        context.clock().instant()));
    }

    /** Says whether {@code onlyChanged} may skip the table, because nothing that decides its rows has changed. */
    boolean isUnchanged() {
        PreviousLoad previousLoad = previousLoad();
        ReadPlan plan = plan(previousLoad);
        // A watermark that was reset or moved asks for a read.
        boolean watermarkUnmoved = previousLoad
                .state()
                .filter(state -> Objects.equals(
                        state.lineage().watermark(),
                        previousLoad.watermark().map(Watermark::value).orElse(null)))
                .isPresent();
        Optional<String> inputs = InputFingerprint.hash(context, table, plan, files(previousLoad), previousLoad);
        return watermarkUnmoved
                && inputs.isPresent()
                && !context.request().fullRefresh()
                && !context.request().reconcile()
                && !plan.reconciles()
                && inputs.equals(
                        previousLoad.state().map(state -> state.lineage().inputs()))
                && InputFingerprint.determinesRows(project, table);
    }

    void run() {
        // A script ran before the transaction, so its start time is kept.
        if (!table.has(WriteTrait.UNMANAGED)) {
            report.start();
        }
        report.run(this::load);
        report.finish();
    }

    /** Gives the reason why the table, and so its whole group, must wait for files that are not ready. */
    Optional<Message> reasonToWait() {
        return target.previousLoad()
                .state()
                .filter(last -> table.has(SourceTrait.LISTS_FILES))
                .flatMap(last ->
                        files(previousLoad()).reasonToWait(table, last.layout().remembered()))
                .map(Message::safe);
    }

    /** Skips the table. A rebuild has already dropped it, and so fails instead. */
    void waitFor(Message reason) {
        if (target.startsOver()) {
            throw new Failure(ErrorCode.FILE_NOT_READY, "{}", reason);
        }
        report.warn(reason);
        report.markUnchanged();
    }

    private void load() {
        PreviousLoad previousLoad = previousLoad();

        ReadPlan plan = plan(previousLoad);
        Optional<String> inputs = InputFingerprint.hash(context, table, plan, files(previousLoad), previousLoad);
        MaskChange masks = new MaskChange(session, project, stateBuffer, target, previousLoad);
        masks.requireCompatible();
        masks.requireCleanInputs();
        if (!context.request().force()) {
            DimensionSwitch.requireNone(target, previousLoad, project);
            DefinitionChangeGuard.requireSameMembers(target);
        }
        boolean inputsChanged = inputs.isEmpty()
                || !inputs.equals(
                        previousLoad.state().map(state -> state.lineage().inputs()));
        // A load that reads nothing ends before its 'after' hooks, so it must not begin what they would finish.
        if (!(plan.range() instanceof Range.None)) {
            runHooks(table.hooks().before());
        }
        Stamp stamp = new Stamp(claim.loadId(), report.startedAt());
        Optional<LoadResult> loaded = TableWriters.of(table)
                .write(
                        new TableContext(context, session, target, previousLoad, stamp, report::warn),
                        new WriteRequest(claim.runId(), plan, files(previousLoad), inputsChanged, report));
        if (loaded.isEmpty()) {
            return;
        }
        runHooks(table.hooks().after());
        if (table.hooks().isAny()) {
            loaded = loaded.map(result -> result.changedInUnknownWays(session.count(Query.allOf(target.quoted()))));
        }
        applyGrants();
        // A table that is made empty, to wait for its first push, has nothing to check yet.
        if (source.hasInput()) {
            Checks.of(session, context, table).run(report);
        }
        record(loaded.get(), previousLoad, plan.logic(), inputs.orElse(null));
        position = loaded.get().position();
        masks.record(claim.runId(), report::warn);
    }

    private void runHooks(List<UserSql> hooks) {
        for (UserSql hook : hooks) {
            try {
                context.binder().execute(session, hook);
            } catch (PlacedFailure e) {
                // The cause is replaced, because the log prints causes with their messages.
                CodedMessage reason = e.reason().map(message -> message.map(table.hooks()::redact));
                throw new PlacedFailure(e.place(), reason, new SqlFailure(reason, 0, e.isTransient(), null));
            }
            if (!session.catalog().hasOpenTransaction()) {
                throw new PlacedFailure(
                        hook.place(),
                        ErrorCode.SCRIPT_FAILED,
                        "The hook ended the load's transaction, so part of the load may be committed. Take the commit out of what it calls.");
            }
            target.noteForeignWrite();
        }
    }

    /** Makes the definition's grants, and revokes those that an earlier load made and it no longer lists. */
    private void applyGrants() {
        target.previousLoad().state().stream()
                .flatMap(last -> last.layout().conventions().grants().stream())
                .filter(grant -> !table.grants().contains(grant))
                .forEach(grant -> session.catalog().setGrant(target.name(), grant, false));
        table.grants().forEach(grant -> session.catalog().setGrant(target.name(), grant, true));
    }

    /** Marks a model as backdated if an input has loaded older rows, so that cursor tables downstream reconcile. */
    private TableState.ChangeMarkers.Effect withInheritedBackdating(
            TableState.ChangeMarkers.Effect own, PreviousLoad previousLoad) {
        boolean passesOn = own.changed()
                && !table.extract().canBackfill()
                && ReconcileSchedule.inputsThatGiveRows(project, table, previousLoad).stream()
                        .flatMap(input -> previousLoad.of(input).stream())
                        .anyMatch(input -> input.lineage().backdatedIn() > previousLoad.lastLoadId());
        return new TableState.ChangeMarkers.Effect(
                own.created(), own.changed(), own.updated(), own.removed(), own.backdated() || passesOn);
    }

    /** Buffers the table's new state, its watermark and its loaded files, to be written at the end of the transaction. */
    private void record(LoadResult loaded, PreviousLoad previousLoad, String logic, @Nullable String inputs) {
        long id = claim.loadId();
        TableState.ChangeMarkers lineage = TableState.ChangeMarkers.after(
                previousLoad.state().map(TableState::lineage),
                id,
                withInheritedBackdating(loaded.effect(), previousLoad),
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
                LookupRepair.signatures(table, project),
                target.formerTypes(),
                List.of(),
                loaded.sourceMetadata(),
                TableState.Conventions.of(table));
        boolean madeBySmelter = target.isMadeBySmelter() && !table.has(WriteTrait.UNMANAGED);
        stateBuffer.record(
                target.name(),
                new TableState(
                        madeBySmelter, layout, lineage, loaded.rowCount(), claim.runId(), id, report.startedAt()));

        report.reaches(loaded.watermark());
        // A table that is no longer incremental must not find an old position again if it becomes so once more.
        boolean hadWatermark = target.previousLoad()
                .state()
                .map(state -> state.lineage().watermark())
                .isPresent();
        if (hadWatermark || table.extract().watermarkOf().isPresent()) {
            stateBuffer.defer(() -> new Watermarks(session)
                    .move(target.name(), loaded.watermark(), claim.runId(), null, report.startedAt()));
        }
        boolean switchedToReplacing = target.previousLoad()
                        .state()
                        .map(state -> state.layout().write())
                        .filter(mode -> !mode.equals(layout.write()))
                        .isPresent()
                && table.isEmptiedEachLoad();
        if (target.startsOver() || switchedToReplacing) {
            stateBuffer.defer(() -> new LoadedFiles(session).forget(target.name()));
        }
        stateBuffer.defer(() -> new LoadedFiles(session).add(target.name(), loaded.files(), id));
        if (context.request().rebuilds(table.name())) {
            stateBuffer.defer(() -> new Rejects(session).forget(table.name(), claim.runId()));
        }
    }

    /** Tells the source that its rows are committed. The step has succeeded by now, so a failure is only logged. */
    void afterCommit() {
        try {
            position.ifPresent(source::afterCommit);
        } catch (Failure e) {
            LOG.warn(
                    "Run {}: the source of {} could not be told of the commit: {}",
                    claim.runId(),
                    table.name(),
                    e.error());
        }
    }
}
