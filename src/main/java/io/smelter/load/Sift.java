package io.smelter.load;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.Unit;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Ends the unchanged steps of a run with {@code onlyChanged} in one commit, where each would otherwise cost two. */
public record Sift(LoadContext context, Claim claim, List<StepReport> reports, Consumer<Session> onSession) {
    /**
     * Gives the outcomes of the steps that it has ended, by table. The others are still {@code running}.
     *
     * @param units the run's, each after those that it waits for
     */
    public Map<String, Board.Outcome> run(List<Unit> units) {
        return context.warehouse().transaction(session -> {
            // It reads users' tables, which another program may have locked.
            context.warehouse().allowLong(session);
            onSession.accept(session);
            Map<Integer, StepReport> unchanged = unchanged(units, session);
            Instant now = context.clock().instant();
            Map<Integer, Board.Outcome> byStep = new LinkedHashMap<>();
            Map<String, Board.Outcome> byTable = new LinkedHashMap<>();
            unchanged.forEach((step, report) -> {
                Board.Outcome outcome = report.unchangedAt(now);
                byStep.put(step, outcome);
                byTable.put(report.table().name().key(), outcome);
            });
            new Board(session, now).endOrFail(claim, byStep);
            return byTable;
        });
    }

    private Map<Integer, StepReport> unchanged(List<Unit> units, Session session) {
        Map<Integer, StepReport> claimed = claim.byStep(reports);
        Ledger ledger = Ledger.ofAllTables(session);
        Map<Integer, StepReport> unchanged = new LinkedHashMap<>();
        for (Unit unit : units) {
            if (claimed.keySet().containsAll(unit.steps()) && unchanged.keySet().containsAll(unit.after())) {
                List<StepReport> group = unit.steps().stream()
                        .map(step -> requireNonNull(claimed.get(step)))
                        .toList();
                if (isUnchanged(group, session, ledger)) {
                    unit.steps().forEach(step -> unchanged.put(step, requireNonNull(claimed.get(step))));
                }
            }
        }
        return unchanged;
    }

    private boolean isUnchanged(List<StepReport> group, Session session, Ledger ledger) {
        if (group.stream()
                .map(StepReport::table)
                .anyMatch(table -> !ledger.recordedAs(table).equals(table.target()))) {
            return false;
        }
        return group.get(0).doing(() -> new Unpushed(session, context).passOver(group))
                || group.stream()
                        .allMatch(report -> report.doing(() -> new TableLoad(context, claim, session, ledger, report)
                                        .isUnchanged()
                                // Otherwise the unit's own load runs the checks, and reports on them.
                                && Checks.of(session, context, report.table()).stillHold()));
    }
}
