package io.smelter.load;

import io.smelter.control.Claim;
import io.smelter.control.LoadedFiles;
import io.smelter.control.Rejects;
import io.smelter.control.TableState;
import io.smelter.control.Watermark;
import io.smelter.control.Watermarks;
import io.smelter.project.Project;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.FileSet;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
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
    private final Ledger ledger;
    private final StepReport report;
    private final Table table;
    private final Target target;
    private @Nullable FileSet files;

    TableLoad(LoadContext context, Claim claim, Session session, Ledger ledger, StepReport report) {
        this.context = context;
        this.project = context.binder().project();
        this.claim = claim;
        this.session = session;
        this.ledger = ledger;
        this.report = report;
        this.table = report.table();
        Past past = ledger.pastOf(table, project);
        report.startsFrom(past.watermark());
        past.requireNoLaterRunThan(claim.runId());
        this.target = Target.inspect(session, table, past);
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
    private Past past() {
        Past past = project.graph().unit(table).size() == 1 ? target.past() : ledger.pastOf(table, project);
        return target.startsOver() ? past.forgotten() : past;
    }

    private FileSet files(Past past) {
        if (files == null) {
            files = context.sources().files(table, past.files());
        }
        return files;
    }

    private ReadPlan plan(Past past) {
        return ReadPlan.of(
                project,
                table,
                context.request(),
                past,
                ReadPlan.Moment.of(
                        project,
                        table,
                        context.request().params(),
                        files(past),
                        context.clock().instant()));
    }

    boolean isUnchanged() {
        Past past = past();
        ReadPlan plan = plan(past);
        // A watermark that was reset or moved asks for a read.
        boolean asLeft = past.state()
                .filter(state -> Objects.equals(
                        state.lineage().watermark(),
                        past.watermark().map(Watermark::value).orElse(null)))
                .isPresent();
        Optional<String> inputs = Inputs.hash(context, table, plan, files(past), past);
        return asLeft
                && inputs.isPresent()
                && !context.request().fullRefresh()
                && !context.request().reconcile()
                && !plan.reconciles()
                && inputs.equals(past.state().map(state -> state.lineage().inputs()))
                && Inputs.decideTheRows(project, table);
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
        return target.past()
                .state()
                .filter(last -> table.source() instanceof Source.File)
                .flatMap(last -> files(past()).reasonToWait(table, last.layout().remembered()));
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
        Past past = past();

        ReadPlan plan = plan(past);
        Optional<String> inputs = Inputs.hash(context, table, plan, files(past), past);
        MaskChange masks = new MaskChange(session, project, ledger, target, past);
        masks.requireFollowable();
        masks.requireCleanInputs();
        if (!context.request().force()) {
            DimensionSwitch.requireNone(target, past, project);
        }
        Loaded loaded;
        if (table.write() instanceof Write.Script) {
            loaded = Loaded.withoutRows(List.of(), true);
        } else if (table.write() instanceof Write.View) {
            boolean asBefore = inputs.isPresent()
                    && inputs.equals(past.state().map(state -> state.lineage().inputs()));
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
                    IncrementalRead.toAsk(session, past, plan.range()),
                    files(past),
                    target.loadedBefore(),
                    report.startedAt());
            Optional<Loaded> rows = new RowLoad(context, claim, session, target, past, plan, report).run(request);
            if (rows.isEmpty()) {
                report.warn("No rows have come yet, and no columns are declared, so there is no table yet.");
                return true;
            }
            loaded = rows.get();
            long before = past.state().map(TableState::rowCount).orElse(0L);
            if (before > 0 && !target.isGuarded() && Objects.equals(loaded.rowCount(), 0L)) {
                report.warn("The table had " + before
                        + " rows, and its query now gives none. The check rows: {min: 1} would refuse that.");
            }
        }
        // A table that is made empty, to wait for its first push, has nothing to check yet.
        if (!(table.source() instanceof Source.Push) || context.sources().hasBodyFor(table)) {
            new Checks(session, context.binder(), table, context.clock().instant()).run(report);
        }
        record(loaded, past, plan.logic(), inputs.orElse(null));
        masks.record(claim.runId(), report::warn);
        return true;
    }

    /** A model hands on the older rows that its inputs have loaded, so the cursor tables above it have to reconcile. */
    private TableState.Lineage.Effect passingOnOlderRows(TableState.Lineage.Effect own, Past past) {
        boolean passesOn = own.changed()
                && !table.extract().canBackfill()
                && ReconcileSchedule.inputsThatGiveRows(project, table, past).stream()
                        .flatMap(input -> past.of(input).stream())
                        .anyMatch(input -> input.lineage().backdatedIn() > past.lastLoadId());
        return new TableState.Lineage.Effect(
                own.created(), own.changed(), own.updated(), own.removed(), own.backdated() || passesOn);
    }

    private void record(Loaded loaded, Past past, String logic, @Nullable String inputs) {
        long id = claim.loadId();
        TableState.Lineage lineage = TableState.Lineage.after(
                past.state().map(TableState::lineage),
                id,
                passingOnOlderRows(loaded.effect(), past),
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
        ledger.record(
                target.name(),
                new TableState(smelters, layout, lineage, loaded.rowCount(), claim.runId(), id, report.startedAt()));

        report.reaches(loaded.watermark());
        // A table that is no longer incremental must not find an old position again if it becomes so once more.
        boolean hadWatermark =
                target.past().state().map(state -> state.lineage().watermark()).isPresent();
        if (hadWatermark || table.extract().watermarkOf().isPresent()) {
            ledger.later(() -> new Watermarks(session)
                    .move(target.name(), loaded.watermark(), claim.runId(), null, report.startedAt()));
        }
        boolean wasFlushed = target.past()
                        .state()
                        .map(state -> state.layout().write())
                        .filter(mode -> !mode.equals(layout.write()))
                        .isPresent()
                && table.isFlushed();
        if (target.startsOver() || wasFlushed) {
            ledger.later(() -> new LoadedFiles(session).forget(target.name()));
        }
        ledger.later(() -> new LoadedFiles(session).add(target.name(), loaded.files(), id));
        if (context.request().rebuilds(table.name())) {
            ledger.later(() -> new Rejects(session).forget(table.name(), claim.runId()));
        }
    }
}
