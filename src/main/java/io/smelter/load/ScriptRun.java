package io.smelter.load;

import io.smelter.control.queue.Claim;
import io.smelter.error.PlacedFailure;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Runs a script as it is, on a connection of its own on which each statement commits. */
record ScriptRun(LoadContext context, StepReport report, Consumer<Session> onSession) {

    boolean run(Write.Script script, Claim claim) {
        Table table = report.table();
        List<String> alarms = new ArrayList<>();
        try (Session session = context.warehouse().scriptSession()) {
            onSession.accept(session);
            new TableStateBuffer(session)
                    .previousLoadOf(table, context.binder().project())
                    .requireNoLaterRunThan(claim.runId());
            session.onMessage(message -> {
                report.print(message);
                if (alarms.isEmpty()
                        && script.failOnMessage() != null
                        && script.failOnMessage().matcher(message).find()) {
                    alarms.add(message);
                }
            });
            context.binder().execute(session, ((Source.Model) table.source()).sql());
            if (!alarms.isEmpty()) {
                throw new PlacedFailure(
                        table.place(),
                        "The script printed '" + alarms.get(0).strip() + "', which matches fail_on_message.");
            }
            script.produces().stream()
                    .filter(name -> session.catalog().table(name).isEmpty())
                    .forEach(name -> report.warn("'produces' names " + name + ", which does not exist."));
            if (session.catalog().hasOpenTransaction()) {
                throw new PlacedFailure(
                        table.place(), "The script left a transaction open, which was rolled back. Commit it.");
            }
            return true;
        }
    }
}
