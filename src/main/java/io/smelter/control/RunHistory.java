package io.smelter.control;

import static io.smelter.sql.Names.fold;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads runs and steps back, for people. */
public record RunHistory(Session session, Instant now) {
    private static final String RUN_COLUMNS =
            "id, status, triggered_by, started_by, schedule, retry_of, request, queued_at, started_at, finished_at, duration_ms";

    /**
     * Which runs to list; null leaves a condition out.
     *
     * @param before only runs with a lower id
     */
    public record Filter(
            @Nullable Status status,
            @Nullable String trigger,
            @Nullable String table,
            @Nullable Long before) {}

    /** A table's most recent step that was neither passed over nor a dry run. */
    public record LatestStep(
            long runId, Status status, @Nullable String error) {}

    public Optional<Run> find(long id) {
        // The run first: if it is finished, so are the steps that are read after it.
        return session.first("select " + RUN_COLUMNS + " from etl.runs where id = ?", row -> summary(row), id)
                .map(run -> {
                    List<Step> steps =
                            session.query("select * from etl.steps where run_id = ? order by step", this::step, id);
                    String error = steps.stream()
                            .filter(step -> step.status() == run.status() && step.error() != null)
                            .map(step -> step.table() + ": " + step.error())
                            .findFirst()
                            .or(() -> steps.isEmpty() ? refusal(id) : Optional.empty())
                            .orElse(null);
                    return new Run(
                            id,
                            run.status(),
                            run.trigger(),
                            run.startedBy(),
                            run.schedule(),
                            run.retryOf(),
                            run.request(),
                            run.queuedAt(),
                            run.startedAt(),
                            run.finishedAt(),
                            run.durationMs(),
                            error,
                            steps);
                });
    }

    private Optional<String> refusal(long id) {
        return session.first(
                "select refusal from etl.runs where id = ? and refusal is not null", row -> row.getString(1), id);
    }

    /** Newest first. */
    public List<RunSummary> list(Filter filter, int limit) {
        Map<String, @Nullable Object> conditions = new LinkedHashMap<>();
        conditions.put(
                "status = ?", filter.status() == null ? null : filter.status().toString());
        conditions.put("triggered_by = ?", filter.trigger());
        conditions.put(
                "id in (select run_id from etl.steps where table_name = ?)",
                filter.table() == null ? null : fold(filter.table()));
        conditions.put("id < ?", filter.before());
        conditions.values().removeIf(Objects::isNull);
        String where = conditions.isEmpty() ? "" : " where " + String.join(" and ", conditions.keySet());
        Map<Long, RunSummary> runs = new LinkedHashMap<>();
        session.query(
                        session.dialect().first(limit, RUN_COLUMNS, "etl.runs" + where + " order by id desc"),
                        row -> summary(row),
                        conditions.values().toArray())
                .forEach(run -> runs.put(run.id(), run));
        if (!runs.isEmpty()) {
            session.query(
                    "select run_id, status, count(*) from etl.steps where run_id in " + Columns.numbers(runs.keySet())
                            + " group by run_id, status",
                    row -> requireNonNull(runs.get(row.getLong(1)))
                            .stepCounts()
                            .merge(Status.of(row.getString(2)), row.getLong(3), Long::sum));
        }
        return List.copyOf(runs.values());
    }

    /** By table name in lower case. */
    public Map<String, LatestStep> latestSteps(Collection<TableName> tables) {
        Map<String, LatestStep> latest = new HashMap<>();
        String named = tables.size() == 1
                ? " and table_name = "
                        + session.dialect().text(tables.iterator().next().key())
                : "";
        session.query(
                        "select s.table_name, s.run_id, s.status, s.error from etl.steps s join (select table_name, max(run_id) as run_id"
                                + " from etl.steps where status in ('running', 'succeeded', 'failed')"
                                + " and run_id not in (select id from etl.runs where dry_run = "
                                + session.dialect().truth(true) + ")" + named
                                + " group by table_name) last_run on last_run.table_name = s.table_name and last_run.run_id = s.run_id",
                        row -> Map.entry(
                                row.getString(1),
                                new LatestStep(row.getLong(2), Status.of(row.getString(3)), row.getString(4))))
                .forEach(entry -> latest.put(entry.getKey(), entry.getValue()));
        return latest;
    }

    private RunSummary summary(ResultSet row) throws SQLException {
        return new RunSummary(
                row.getLong("id"),
                Status.of(row.getString("status")),
                row.getString("triggered_by"),
                row.getString("started_by"),
                row.getString("schedule"),
                Columns.number(row, "retry_of"),
                Columns.json(row, "request", new TypeReference<>() {}),
                requireNonNull(Columns.instant(row, "queued_at")),
                Columns.instant(row, "started_at"),
                Columns.instant(row, "finished_at"),
                Columns.duration(row, now),
                new EnumMap<>(Status.class));
    }

    private Step step(ResultSet row) throws SQLException {
        Notes notes =
                row.getString("notes") == null ? Notes.NONE : Columns.json(row, "notes", new TypeReference<>() {});
        return new Step(
                row.getString("table_name"),
                Status.of(row.getString("status")),
                Columns.instant(row, "started_at"),
                Columns.instant(row, "finished_at"),
                Columns.duration(row, now),
                notes.reads(),
                row.getString("watermark"),
                new RowCounts(
                        row.getLong("rows_read"),
                        row.getLong("rows_inserted"),
                        row.getLong("rows_updated"),
                        row.getLong("rows_unchanged"),
                        row.getLong("rows_deleted"),
                        row.getLong("rows_superseded"),
                        row.getLong("rows_filtered"),
                        row.getLong("rows_rejected"),
                        row.getLong("rows_missing")),
                notes.rejects(),
                notes.lookups(),
                notes.warnings(),
                notes.messages(),
                notes.failedChecks(),
                row.getString("error"));
    }
}
