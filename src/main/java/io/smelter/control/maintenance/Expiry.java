package io.smelter.control.maintenance;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.control.queue.RunQueue;
import io.smelter.project.ProjectFiles;
import io.smelter.project.read.InputSignature;
import io.smelter.project.read.StoredProject;
import io.smelter.sql.Json;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Deletes old runs, with everything that belongs to them. */
public record Expiry(Session session) {
    /** A batch is small enough that SQL Server does not lock the whole table for it. */
    private static final int BATCH_SIZE = 200;

    /**
     * The expired runs. Each table's latest steps are kept, since they give its state, and so are pushes with rejects,
     * since those rows exist nowhere else.
     */
    private static final String EXPIRED = "etl.runs where finished_at < ? and id not in (select run_id from etl.tables)"
            + " and id not in (select max(s.run_id) from etl.steps s join etl.runs r on r.id = s.run_id"
            + " where s.status in ('succeeded', 'failed') group by s.table_name, s.status, r.dry_run)"
            + " and not (triggered_by = 'push' and id in (select run_id from etl.steps where rows_rejected > 0))";

    /** What runs were queued with. The signature is empty for those of the first release. */
    private record QueuedWith(String projectHash, String signature) {}

    /**
     * Finds a batch of expired runs. A run of another project, or with other inputs, must also have outlived the {@code
     * keep_runs} that it was queued with, so that a laptop's setting does not shorten production's history.
     *
     * @param keepRuns and {@code inputs} are this process's
     * @param isOwnProject says from a project's table names whether it is this process's
     */
    public List<Long> find(Instant now, Duration keepRuns, InputSignature inputs, Predicate<Set<String>> isOwnProject) {
        Instant before = now.minus(keepRuns);
        // Usually no run is that old, which is much quicker to check.
        String anyOld = session.dialect().first(1, "id", "etl.runs where finished_at < ?");
        if (session.query(anyOld, row -> true, before).isEmpty()) {
            return List.of();
        }
        for (QueuedWith queued : session.query(
                "select distinct project_hash, coalesce(input_signature, '') from " + EXPIRED,
                row -> new QueuedWith(row.getString(1), row.getString(2)),
                before)) {
            ProjectFiles project = new RunQueue(session).projectFiles(queued.projectHash());
            boolean isOwn = !queued.signature().isEmpty()
                    && Json.read(queued.signature(), new TypeReference<InputSignature>() {})
                            .differenceFrom(inputs)
                            .isEmpty()
                    && isOwnProject.test(StoredProject.tableNames(project));
            List<Long> runs = (isOwn ? Optional.of(keepRuns) : StoredProject.keepRuns(project))
                    .map(kept -> endedBefore(kept.compareTo(keepRuns) > 0 ? now.minus(kept) : before, queued))
                    .orElse(List.of());
            if (!runs.isEmpty()) {
                return runs;
            }
        }
        return List.of();
    }

    private List<Long> endedBefore(Instant before, QueuedWith queued) {
        return session.query(
                session.dialect()
                        .first(
                                BATCH_SIZE,
                                "id",
                                EXPIRED + " and project_hash = ? and coalesce(input_signature, '') = ? order by id"),
                row -> row.getLong(1),
                before,
                queued.projectHash(),
                queued.signature());
    }

    /** Deletes the runs. No run may be queued meanwhile, or its project's files could be deleted. */
    public void remove(List<Long> runs) {
        String ids = Columns.numbers(runs);
        // This goes first, while no lock is held, because it may wait for a load that is committing its own move.
        session.execute("delete from etl.watermark_moves where run_id in " + ids);
        // Rejects are deleted by their whole key, so that the locks on a running load's rejects do not block it.
        session.query(
                        "select distinct table_name from etl.steps where (rows_rejected > 0 or status = 'skipped') and run_id in "
                                + ids,
                        row -> row.getString(1))
                .forEach(table ->
                        session.execute("delete from etl.rejects where table_name = ? and run_id in " + ids, table));
        for (String table : List.of("steps", "idempotency_keys", "notifications")) {
            session.execute("delete from etl." + table + " where run_id in " + ids);
        }
        session.execute("delete from etl.runs where id in " + ids);
        session.execute("delete from etl.projects where hash not in (select project_hash from etl.runs)");
    }
}
