package io.smelter.control;

import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads steps back by table. Dry runs, and steps that were passed over, are no part of a table's history. */
public record TableHistory(Session session) {

    /** A table's most recent step that ran. */
    public record LatestStep(
            long runId,
            Status status,
            long rejected,
            @Nullable String error) {}

    /** A step that succeeded or failed. */
    public record PastLoad(
            long runId,
            Status status,
            @Nullable Instant startedAt,
            @Nullable Long durationMs,
            RowCounts rows) {}

    /** By table name in lower case. */
    public Map<String, LatestStep> latestSteps(Collection<TableName> tables) {
        Map<String, LatestStep> latest = new HashMap<>();
        String named = tables.size() == 1
                ? " and table_name = "
                        + session.dialect().text(tables.iterator().next().key())
                : "";
        session.query(
                        "select s.table_name, s.run_id, s.status, s.rows_rejected, s.error from etl.steps s join (select table_name, max(run_id) as run_id"
                                + " from etl.steps where status in ('running', 'succeeded', 'failed') and "
                                + notInADryRun() + named
                                + " group by table_name) last_run on last_run.table_name = s.table_name and last_run.run_id = s.run_id",
                        row -> Map.entry(
                                row.getString(1),
                                new LatestStep(
                                        row.getLong(2), Status.of(row.getString(3)), row.getLong(4), row.getString(5))))
                .forEach(entry -> latest.put(entry.getKey(), entry.getValue()));
        return latest;
    }

    /** Newest first, from the runs with an id below {@code before}. */
    public List<PastLoad> loads(TableName table, @Nullable Long before, int limit) {
        return session.query(
                session.dialect()
                        .first(
                                limit,
                                "*",
                                "etl.steps where table_name = "
                                        + session.dialect().text(table.key())
                                        + " and status in ('succeeded', 'failed') and " + notInADryRun()
                                        + (before == null ? "" : " and run_id < " + before) + " order by run_id desc"),
                row -> new PastLoad(
                        row.getLong("run_id"),
                        Status.of(row.getString("status")),
                        Columns.instant(row, "started_at"),
                        Columns.number(row, "duration_ms"),
                        RunHistory.rowCounts(row)));
    }

    private String notInADryRun() {
        return "not exists (select 1 from etl.runs r where r.id = run_id and r.dry_run = "
                + session.dialect().truth(true) + ")";
    }
}
