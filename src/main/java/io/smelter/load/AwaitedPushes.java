package io.smelter.load;

import io.smelter.error.Message;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.graph.Graph;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Passes over what a run cannot load for want of a push: a pushed table, and all above one that does not exist yet. */
record AwaitedPushes(Session session, LoadContext context) {

    /** Whether the group was passed over. */
    boolean skipIfWaiting(List<StepReport> group) {
        Table first = group.get(0).table();
        Optional<Table> awaited;
        if (first.has(SourceTrait.PUSHED)) {
            // Declared columns make an empty table, which those above it can read.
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

    /** All that the group reads, directly or not. */
    private Collection<Table> inputsOf(List<StepReport> group) {
        Graph graph = context.project().graph();
        Map<TableName, Table> reached = new LinkedHashMap<>();
        Deque<Table> open =
                new ArrayDeque<>(group.stream().map(StepReport::table).toList());
        while (!open.isEmpty()) {
            for (Table input : graph.upstream(open.pop())) {
                if (reached.putIfAbsent(input.name(), input) == null) {
                    open.addAll(graph.unit(input));
                }
            }
        }
        return reached.values();
    }

    private boolean exists(Table table) {
        return session.catalog().table(table.target()).isPresent();
    }
}
