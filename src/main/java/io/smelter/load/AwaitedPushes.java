package io.smelter.load;

import io.smelter.error.Message;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.graph.Graph;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Skips the tables that a run cannot load until something is pushed: a pushed table for which the run brings no rows,
 * and every table downstream of a pushed table that does not exist yet.
 */
record AwaitedPushes(Session session, LoadContext context) {

    /** Marks the group as unchanged if it waits for a push, and says whether it did. */
    boolean skipIfWaiting(List<StepReport> group) {
        Table first = group.get(0).table();
        Optional<Table> awaited;
        if (first.has(SourceTrait.PUSHED)) {
            // With declared columns the table is created empty, so that the tables downstream can read it.
            if (context.connectors().of(first).hasInput() || (first.declaresItsColumns() && !exists(first))) {
                return false;
            }
            awaited = Optional.of(first).filter(table -> !exists(table));
        } else {
            awaited = inputsOf(group).stream()
                    .filter(table -> table.has(SourceTrait.PUSHED) && !exists(table))
                    .findFirst();
            if (awaited.isEmpty()) {
                return false;
            }
        }
        for (StepReport report : group) {
            awaited.ifPresent(
                    table -> report.warn(Message.of("Not loaded: nothing has been pushed to {} yet.", table.name())));
            report.markUnchanged();
            report.groupLoaded();
        }
        return true;
    }

    /** Gives every table that the group reads, directly or through other groups, nearest first. */
    private List<Table> inputsOf(List<StepReport> group) {
        Graph graph = context.project().graph();
        List<Table> inputs = new ArrayList<>();
        Graph.reachable(group.stream().map(StepReport::table).toList(), table -> {
            inputs.addAll(graph.upstream(table));
            return graph.upstream(table).stream()
                    .flatMap(input -> graph.unit(input).stream())
                    .toList();
        });
        return inputs;
    }

    private boolean exists(Table table) {
        return session.catalog().table(table.target()).isPresent();
    }
}
