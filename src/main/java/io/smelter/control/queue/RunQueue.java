package io.smelter.control.queue;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.control.Counters;
import io.smelter.control.Inserts;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Unit;
import io.smelter.project.ProjectFiles;
import io.smelter.project.graph.Project;
import io.smelter.project.read.InputSignature;
import io.smelter.project.read.StoredProject;
import io.smelter.sql.Json;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts runs into the control tables, and gives a worker back what they were queued with. */
public record RunQueue(Session session) {

    /**
     * A run to queue.
     *
     * @param commandWorker for a run from the command line, the one process that may work on it
     * @param refusal why it fails without any step
     */
    public record NewRun(
            Origin origin,
            RunRequest request,
            Project project,
            StoredProject stored,
            InputSignature inputs,
            List<TableName> steps,
            List<Unit> units,
            @Nullable String commandWorker,
            @Nullable Delivery delivery,
            @Nullable String refusal) {
        public NewRun refused(String reason) {
            return new NewRun(
                    origin, request, project, stored, inputs, List.of(), List.of(), commandWorker, null, reason);
        }
    }

    public long add(NewRun run, Instant now) {
        long id = Counters.next(session, "run");
        store(run.stored());
        session.execute(
                "insert into etl.runs (id, status, triggered_by, started_by, schedule, retry_of, dry_run, request, units, project_hash,"
                        + " routines_hash, input_signature, command_worker, delivery, refusal, queued_at) values (?, 'queued', ?, ?, ?, "
                        + run.origin().retryOf()
                        + ", ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                id,
                run.origin().trigger(),
                run.origin().startedBy(),
                run.origin().schedule(),
                run.request().dryRun(),
                Json.write(run.request()),
                Json.write(run.units()),
                run.stored().hash(),
                run.project().routinesHash(),
                Json.write(run.inputs()),
                run.commandWorker(),
                run.delivery() == null ? null : Json.write(run.delivery()),
                run.refusal(),
                now);
        if (!run.request().dryRun()) {
            new Outbox(session).add(id, run.project().settings().webhooks().size(), now);
        }
        Inserts.into(
                session,
                "etl.steps (run_id, step, table_name, status, attempt)",
                IntStream.range(0, run.steps().size())
                        .mapToObj(step -> id + ", " + step + ", "
                                + session.dialect().text(run.steps().get(step).key()) + ", 'queued', 0")
                        .toList());
        return id;
    }

    public void store(StoredProject project) {
        if (session.number("select count(*) from etl.projects where hash = ?", project.hash()) == 0) {
            session.execute(
                    "insert into etl.projects values (?, ?)",
                    project.hash(),
                    Json.write(project.files().texts()));
        }
    }

    /** Counts the unfinished runs. */
    public long length() {
        return session.number("select count(*) from etl.runs where status in ('queued', 'running')");
    }

    public QueuedRun get(long runId) {
        return session.first(
                        "select triggered_by, refusal, request, units, project_hash, routines_hash, input_signature, command_worker, delivery from etl.runs where id = ?",
                        row -> new QueuedRun(
                                runId,
                                row.getString("triggered_by"),
                                row.getString("refusal") != null,
                                Columns.json(row, "request", new TypeReference<>() {}),
                                Columns.json(row, "units", new TypeReference<>() {}),
                                row.getString("project_hash"),
                                row.getString("routines_hash"),
                                Columns.jsonOrNull(row, "input_signature", new TypeReference<InputSignature>() {}),
                                row.getString("command_worker"),
                                Columns.jsonOrNull(row, "delivery", new TypeReference<Delivery>() {})),
                        runId)
                .orElseThrow();
    }

    public ProjectFiles projectFiles(String hash) {
        return session.first(
                        "select files from etl.projects where hash = ?",
                        row -> new ProjectFiles(
                                Columns.json(row, "files", new TypeReference<TreeMap<String, String>>() {})),
                        hash)
                .orElseThrow();
    }
}
