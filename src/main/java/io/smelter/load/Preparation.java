package io.smelter.load;

import io.smelter.control.state.AppliedRoutines;
import io.smelter.load.context.LoadContext;
import io.smelter.project.Routine;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.source.SqlBinder;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Prepares the warehouse before a run's first table: creates the schemas, and applies the changed routines. */
public final class Preparation {
    private Preparation() {}

    /** Prepares and commits. {@code onSession} gets the routines' session, so that another thread can cancel it. */
    public static void ensure(LoadContext context, Consumer<Session> onSession) {
        if (context.request().dryRun()) {
            return;
        }
        Project project = context.project();
        context.warehouse().write(session -> createSchemas(session, project));
        if (context.warehouse()
                .read(session -> new AppliedRoutines(session).pending(project.routines()))
                .isEmpty()) {
            return;
        }
        try (Session session = context.warehouse().privateSession().begin()) {
            onSession.accept(session);
            session.catalog().lock("routines");
            applyRoutines(session, context)
                    .forEach(routine -> new AppliedRoutines(session)
                            .record(routine, context.clock().instant()));
            session.commit();
        }
    }

    /** Prepares inside a transaction that will not commit. It records no routine, because every run reads those records. */
    static void within(Session session, LoadContext context) {
        createSchemas(session, context.project());
        applyRoutines(session, context);
    }

    private static void createSchemas(Session session, Project project) {
        Set<String> schemas = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        project.tables().stream()
                .filter(table -> !table.has(WriteTrait.UNMANAGED))
                .forEach(table -> schemas.add(table.target().schema()));
        // A routine may put its objects into a layer whose tables all have other targets, or that has none yet.
        project.routines().stream()
                .flatMap(routine -> routine.sql().text().mentions().stream())
                .map(mention -> mention.name().schema())
                .forEach(schema -> project.settings().layers().stream()
                        .filter(schema::equalsIgnoreCase)
                        .forEach(schemas::add));
        session.catalog().createSchemas(schemas);
    }

    /** Applies the routines that are new or changed, and gives them. */
    private static List<Routine> applyRoutines(Session session, LoadContext context) {
        Project project = context.project();
        // A routine stays in the warehouse from run to run, so no run's params reach it.
        SqlBinder binder = new SqlBinder(project, session.dialect(), Map.of());
        List<Routine> pending = new AppliedRoutines(session).pending(project.routines());
        pending.forEach(routine -> binder.execute(session, routine.sql()));
        return pending;
    }
}
