package io.smelter.control.history;

import static io.smelter.sql.Names.fold;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.control.Status;
import io.smelter.control.Unit;
import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads runs and their steps for the API and the commands. */
public record RunHistory(Session session, Instant now) {
    private static final String RUN_COLUMNS =
            "id, status, triggered_by, started_by, schedule, retry_of, request, queued_at, started_at, finished_at, duration_ms, step_counts";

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

    public Optional<Run> find(long id) {
        // The run is read first: if it is finished, so are the steps that are read after it.
        return session.first("select " + RUN_COLUMNS + " from etl.runs where id = ?", row -> summary(row), id)
                .map(run -> {
                    List<Step> steps = steps(id);
                    Optional<Step> cause = Run.stepWithError(run.status(), steps);
                    Optional<String> refusal = steps.isEmpty() ? refusal(id) : Optional.empty();
                    String error = cause.map(step -> step.table() + ": " + step.error())
                            .or(() -> refusal)
                            .orElse(null);
                    String errorCode = refusal.isPresent()
                            ? ErrorCode.INVALID_PROJECT.name()
                            : cause.map(Step::errorCode).orElse(null);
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
                            errorCode,
                            steps);
                });
    }

    /** Says whether the run has ended. A run that does not exist counts as ended. */
    public boolean isFinished(long id) {
        return session.number("select count(*) from etl.runs where id = ? and status in ('queued', 'running')", id)
                == 0;
    }

    private Optional<String> refusal(long id) {
        return session.first(
                "select refusal from etl.runs where id = ? and refusal is not null", row -> row.getString(1), id);
    }

    /** Lists the runs that pass the filter, newest first. */
    public List<RunSummary> list(Filter filter, int limit) {
        List<RunSummary> runs =
                RunRange.newestFirst(session, filter.before(), limit, (range, max) -> search(filter, range, max));
        // Only a run that has ended has its counts stored.
        Map<Long, Map<Status, Long>> counts = stepCounts(runs.stream()
                .filter(run -> !run.status().isFinished())
                .map(RunSummary::id)
                .toList());
        runs.forEach(run -> run.stepCounts().putAll(counts.getOrDefault(run.id(), Map.of())));
        return runs;
    }

    private List<RunSummary> search(Filter filter, RunRange range, int limit) {
        Map<String, @Nullable Object> conditions = new LinkedHashMap<>();
        conditions.put(
                " and status = ?",
                filter.status() == null ? null : filter.status().toString());
        conditions.put(" and triggered_by = ?", filter.trigger());
        conditions.put(
                " and id in (select run_id from etl.steps where table_name = ? and " + range.contains("run_id") + ")",
                filter.table() == null ? null : fold(filter.table()));
        conditions.values().removeIf(Objects::isNull);
        return session.query(
                session.dialect()
                        .first(
                                limit,
                                RUN_COLUMNS,
                                "etl.runs where " + range.contains("id") + String.join("", conditions.keySet())
                                        + " order by id desc"),
                this::summary,
                conditions.values().toArray());
    }

    /** Counts each run's steps by status. */
    public Map<Long, Map<Status, Long>> stepCounts(List<Long> runs) {
        Map<Long, Map<Status, Long>> counts = new HashMap<>();
        runs.forEach(id -> counts.put(id, new EnumMap<>(Status.class)));
        if (!runs.isEmpty()) {
            session.query(
                    "select run_id, status, count(*) from etl.steps where run_id in " + Columns.numbers(runs)
                            + " group by run_id, status",
                    row -> requireNonNull(counts.get(row.getLong(1)))
                            .merge(Status.of(row.getString(2)), row.getLong(3), Long::sum));
        }
        return counts;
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
                row.getString("step_counts") == null
                        ? new EnumMap<>(Status.class)
                        : Columns.json(row, "step_counts", new TypeReference<EnumMap<Status, Long>>() {}));
    }

    private List<Step> steps(long runId) {
        Map<Integer, List<Integer>> awaited = new HashMap<>();
        session.first(
                        "select units from etl.runs where id = ?",
                        row -> Columns.json(row, "units", new TypeReference<List<Unit>>() {}),
                        runId)
                .orElse(List.of())
                .forEach(unit -> unit.steps().forEach(step -> awaited.put(step, unit.after())));
        // A step waits only for steps before it, whose names have been read by then.
        List<String> tables = new ArrayList<>();
        return session.query(
                "select * from etl.steps where run_id = ? order by step",
                row -> {
                    tables.add(row.getString("table_name"));
                    return step(
                            row,
                            awaited.getOrDefault(row.getInt("step"), List.of()).stream()
                                    .map(tables::get)
                                    .toList());
                },
                runId);
    }

    private Step step(ResultSet row, List<String> after) throws SQLException {
        Notes notes =
                row.getString("notes") == null ? Notes.NONE : Columns.json(row, "notes", new TypeReference<>() {});
        return new Step(
                row.getString("table_name"),
                Status.of(row.getString("status")),
                after,
                Columns.instant(row, "started_at"),
                Columns.instant(row, "finished_at"),
                Columns.duration(row, now),
                notes.reads(),
                row.getString("watermark"),
                rowCounts(row),
                notes.rejects(),
                notes.lookups(),
                notes.warnings(),
                notes.messages(),
                notes.failedChecks(),
                row.getString("error"),
                row.getString("error_code"),
                withoutData(row, notes));
    }

    /** Gives the messages without data. Control schema 1 stored no such form, so its messages are withheld entirely. */
    private static Step.WithoutData withoutData(ResultSet step, Notes notes) throws SQLException {
        return new Step.WithoutData(
                errorWithoutData(step),
                Objects.requireNonNullElse(
                        notes.warningsWithoutData(),
                        Collections.nCopies(notes.warnings().size(), Message.WITHHELD)));
    }

    static @Nullable String errorWithoutData(ResultSet step) throws SQLException {
        return step.getString("error") == null
                ? null
                : Objects.requireNonNullElse(step.getString("error_without_data"), Message.WITHHELD);
    }

    static RowCounts rowCounts(ResultSet step) throws SQLException {
        return new RowCounts(
                step.getLong("rows_read"),
                step.getLong("rows_inserted"),
                step.getLong("rows_updated"),
                step.getLong("rows_unchanged"),
                step.getLong("rows_deleted"),
                step.getLong("rows_superseded"),
                step.getLong("rows_filtered"),
                step.getLong("rows_rejected"),
                step.getLong("rows_missing"));
    }
}
