package io.smelter.load;

import io.smelter.control.queue.Claim;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.change.TableRename;
import io.smelter.load.check.Checks;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.writer.TableWriters;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Graph;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Makes one attempt at a unit. Its tables' rows, rejects, watermarks and step statuses commit together, or not at all.
 *
 * <ol>
 *   <li>A script runs first, outside the transaction.
 *   <li>In the transaction, renamed tables are moved to their new names.
 *   <li>The group is skipped if it waits for a push or for files, or if {@code onlyChanged} finds no change. Otherwise
 *       each {@link TableLoad} runs, in an order that respects the {@link ForeignKeys}.
 *   <li>The tables' states and the steps' outcomes are written, which fails if another worker has taken over. Then the
 *       transaction commits.
 * </ol>
 *
 * <p>A failure or a dry run rolls back instead, and its {@link SavedRejects} commit with the steps' outcomes.
 */
public final class UnitLoad implements AutoCloseable {

    private final LoadContext context;
    private final Claim claim;
    private final List<StepReport> reports;
    private final Consumer<Session> onSession;
    private final boolean dryRun;
    private final SavedRejects savedRejects;
    private final List<TableLoad> started = new ArrayList<>();

    /** {@code onSession} gets each session that does the work, so that another thread can cancel it. */
    public UnitLoad(LoadContext context, Claim claim, List<StepReport> reports, Consumer<Session> onSession) {
        this.context = context;
        this.claim = claim;
        this.reports = reports;
        this.onSession = onSession;
        this.dryRun = context.request().dryRun();
        this.savedRejects = new SavedRejects(context.warehouse(), claim.runId());
    }

    /**
     * Loads and commits.
     *
     * @throws Failure after rolling back; the steps are then still {@code running}, until {@link #endRolledBack}
     */
    public void run() {
        if (!dryRun) {
            reports.forEach(report -> report.run(
                    () -> TableWriters.of(report.table()).beforeTransaction(context, claim, report, onSession)));
        }
        Session session = (dryRun
                                || reports.stream()
                                        .anyMatch(
                                                report -> report.table().hooks().isAny())
                        ? context.warehouse().privateSession()
                        : context.warehouse().session())
                .begin();
        try {
            onSession.accept(session);
            TableStateBuffer stateBuffer = new TableStateBuffer(session);
            if (dryRun) {
                Preparation.within(session, context);
            }
            // A unit has several groups only in a dry run, or when a dimension is rebuilt with its facts.
            groups().forEach(group -> load(group, session, stateBuffer));
            if (dryRun) {
                savedRejects.copyAndRollBack(session, reports);
            } else {
                endAndCommit(session, successes(), stateBuffer::write);
            }
        } catch (Failure failure) {
            savedRejects.copyAndRollBack(session, reports);
            throw failure;
        } finally {
            session.close();
        }
        if (dryRun) {
            endRolledBack(this::successes);
        } else {
            started.forEach(TableLoad::afterCommit);
        }
    }

    private Collection<List<StepReport>> groups() {
        Graph graph = context.project().graph();
        return reports.stream()
                .collect(Collectors.groupingBy(
                        report -> graph.unit(report.table()).get(0).name(), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    private void load(List<StepReport> group, Session session, TableStateBuffer stateBuffer) {
        TableRename tableRename = new TableRename(session, context.project(), stateBuffer);
        group.forEach(report -> report.track(() -> tableRename.apply(report.table())));
        if (group.get(0).track(() -> new AwaitedPushes(session, context).skipIfWaiting(group))) {
            return;
        }
        List<TableLoad> loads = new ArrayList<>();
        for (StepReport report : group) {
            loads.add(report.track(() -> new TableLoad(context, claim, session, stateBuffer, report)));
        }
        started.addAll(loads);
        if (dryRun && group.get(0).table().has(WriteTrait.UNMANAGED)) {
            group.get(0).warn(Message.of("A script cannot be rolled back, so a dry run skips it."));
            group.get(0).markUnchanged();
        } else if (context.request().onlyChanged()
                && loads.stream().allMatch(load -> load.report().track(load::isUnchanged))) {
            for (StepReport report : group) {
                report.run(() -> Checks.of(session, context, report.table()).rerun(report));
                report.markUnchanged();
            }
        } else if (!waitsForFiles(loads)) {
            ForeignKeys keys = group.get(0).track(() -> new ForeignKeys(session, loads));
            group.get(0).run(keys::emptyLinkedTables);
            keys.inLoadOrder(context.project().graph()).forEach(TableLoad::run);
            keys.restore();
        }
        group.forEach(StepReport::groupLoaded);
    }

    private static boolean waitsForFiles(List<TableLoad> group) {
        Optional<Message> reason = group.stream()
                .flatMap(load -> load.report().track(load::reasonToWait).stream())
                .findFirst();
        reason.ifPresent(why -> group.forEach(load -> load.report().run(() -> load.waitFor(why))));
        return reason.isPresent();
    }

    private List<StepRepository.Outcome> successes() {
        return reports.stream().map(StepReport::success).toList();
    }

    private void endAndCommit(Session session, List<StepRepository.Outcome> outcomes, Runnable lastWrites) {
        new StepRepository(session, context.clock().instant()).endAndCommit(claim, outcomes, lastWrites);
    }

    /**
     * Ends the steps of a load that has rolled back, and stores its rejects with them.
     *
     * @throws Failure with {@link ErrorCode#TAKEN_OVER} if the claim no longer holds
     */
    public void endRolledBack(Supplier<List<StepRepository.Outcome>> outcomes) {
        savedRejects.commitWith(session -> endAndCommit(session, outcomes.get(), () -> {}));
    }

    /** Discards any rejects that were not stored. */
    @Override
    public void close() {
        savedRejects.close();
    }
}
