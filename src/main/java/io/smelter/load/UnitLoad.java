package io.smelter.load;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.Rejects;
import io.smelter.control.Status;
import io.smelter.control.TableState;
import io.smelter.control.TableStates;
import io.smelter.project.Write;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt at a unit: its tables' rows, rejects, state and step status commit together, or not at all. */
public final class UnitLoad {
    /** A load that rejects more than this is wrong throughout, and the first ones say why. */
    private static final int REJECTS_KEPT_ON_FAILURE = 100_000;

    private static final Logger LOG = LoggerFactory.getLogger(UnitLoad.class);

    private final LoadContext context;
    private final Claim claim;
    private final List<StepReport> reports;
    private final Consumer<Session> onSession;

    /** {@code onSession} is told of each session that does the work, so that another thread can cancel it. */
    public UnitLoad(LoadContext context, Claim claim, List<StepReport> reports, Consumer<Session> onSession) {
        this.context = context;
        this.claim = claim;
        this.reports = reports;
        this.onSession = onSession;
    }

    /**
     * Loads and commits.
     *
     * @throws Failure after rolling back; the steps are then still {@code running}
     */
    public void run() {
        StepReport first = reports.get(0);
        if (first.table().write() instanceof Write.Script script) {
            new ScriptRun(context, first, onSession).run(script);
        }
        Session session = context.warehouse().session().begin();
        try {
            onSession.accept(session);
            loadAll(session);
            if (!new Board(session, context.clock().instant()).end(claim, outcomes())) {
                throw new Failure("Another worker has taken over this step.");
            }
            session.commit();
        } catch (Failure failure) {
            rollBackKeepingRejects(session);
            throw failure;
        } finally {
            session.close();
        }
    }

    private void loadAll(Session session) {
        List<Target> targets = reports.stream()
                .map(report -> Target.inspect(session, report.table()))
                .toList();
        List<String> restoreKeys = ForeignKeys.clearLinked(session, targets);
        List<TableState> states = new ArrayList<>();
        for (int i = 0; i < targets.size(); i++) {
            StepReport report = reports.get(i);
            try {
                states.add(new TableLoad(context, claim, session, targets.get(i), report).run());
            } catch (SqlFailure e) {
                throw SqlBinder.at(report.table().place(), e);
            }
            if (i == targets.size() - 1) {
                restoreKeys.forEach(session::execute);
            } else {
                report.finish();
                reports.get(i + 1).start();
            }
        }
        // Last, so that their locks are held only for a moment.
        for (int i = 0; i < targets.size(); i++) {
            new TableStates(session).save(targets.get(i).name(), states.get(i));
        }
    }

    private List<Board.Outcome> outcomes() {
        return reports.stream()
                .map(report -> report.outcome(Status.SUCCEEDED, null))
                .toList();
    }

    private void rollBackKeepingRejects(Session session) {
        List<StepReport> rejecting =
                reports.stream().filter(report -> report.rows().rejected() > 0).toList();
        if (rejecting.isEmpty() || !session.isUsable()) {
            return;
        }
        try (Session refuge = context.warehouse().session().begin()) {
            List<Runnable> stores = rejecting.stream()
                    .map(report -> new Rejects(session)
                            .evacuate(claim.runId(), report.table().name(), REJECTS_KEPT_ON_FAILURE, refuge))
                    .toList();
            session.close();
            stores.forEach(Runnable::run);
            refuge.commit();
        } catch (Failure e) {
            LOG.debug("The rejects of a failed load were lost", e);
            rejecting.forEach(report -> report.warn("The rejects could not be kept: " + e.getMessage()));
        }
    }
}
