package io.smelter.load.writer;

import io.smelter.control.queue.Claim;
import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Untried;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Runs a script as it is, on a connection of its own on which each statement commits. */
record ScriptWriter(Write.Script script) implements TableWriter {
    @Override
    public void beforeTransaction(LoadContext context, Claim claim, StepReport report, Consumer<Session> onSession) {
        Table table = report.table();
        List<String> alarms = new ArrayList<>();
        try (Session session = context.warehouse().scriptSession()) {
            onSession.accept(session);
            new TableStateBuffer(session)
                    .previousLoadOf(table, context.project())
                    .requireNoLaterRunThan(claim.runId());
            session.onMessage(message -> {
                report.print(message);
                if (alarms.isEmpty()
                        && script.failOnMessage() != null
                        && script.failOnMessage().matcher(message).find()) {
                    alarms.add(message);
                }
            });
            context.binder().execute(session, table.source().warehouseQuery().orElseThrow());
            if (!alarms.isEmpty()) {
                throw new PlacedFailure(
                        table.place(),
                        ErrorCode.SCRIPT_FAILED,
                        "The script printed '{}', which matches fail_on_message.",
                        alarms.get(0).strip());
            }
            missingTables(session)
                    .forEach(name -> report.warn(Message.of("'produces' names {}, which does not exist.", name)));
            if (session.catalog().hasOpenTransaction()) {
                throw new PlacedFailure(
                        table.place(),
                        ErrorCode.SCRIPT_FAILED,
                        "The script left a transaction open, which was rolled back. Commit it.");
            }
        }
    }

    private List<TableName> missingTables(Session session) {
        return script.produces().stream()
                .filter(name -> session.catalog().table(name).isEmpty())
                .toList();
    }

    /** Reports a change, because the script has run by now and nothing tells what it did. */
    @Override
    public Optional<LoadResult> write(TableContext table, WriteRequest request) {
        return Optional.of(LoadResult.withoutRows(List.of(), true));
    }

    @Override
    public void compile(TableContext table) {
        if (!missingTables(table.session()).isEmpty()) {
            throw new Untried("has not made its tables yet");
        }
    }
}
