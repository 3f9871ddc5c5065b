package io.smelter.control.history;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.smelter.control.Columns;
import io.smelter.control.Status;
import io.smelter.control.state.TableState;
import io.smelter.control.state.TableStates;
import io.smelter.project.Table;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the steps of each table. Dry runs, and steps that did not run, are not part of a table's history. */
public record TableHistory(Session session) {

    /** A table's most recent step that ran. Its rejects are counted only if it failed. */
    public record LatestStep(
            long runId,
            Status status,
            long rejected,
            @Nullable String error,
            @Nullable String errorCode,
            @Nullable String errorWithoutData) {}

    /** A step that succeeded or failed. */
    public record PastLoad(
            long runId,
            Status status,
            @Nullable Instant startedAt,
            @Nullable Long durationMs,
            RowCounts rows) {}

    /**
     * Gives each table's latest step, by table name in lower case. A table's last success is in its state, so only the
     * steps that failed or still run are searched, and they are few however long the history is.
     *
     * @param states as {@link TableStates} gives them
     */
    public Map<String, LatestStep> latestSteps(List<Table> tables, Map<String, TableState> states) {
        Map<String, Long> unsuccessful = latestRuns(tables, "'running', 'failed'");
        Map<String, LatestStep> latest = new HashMap<>();
        Map<String, Long> later = new HashMap<>();
        for (Table table : tables) {
            String name = table.name().key();
            TableState state = states.get(table.target().key());
            long runId = unsuccessful.getOrDefault(name, 0L);
            if (runId > (state == null ? 0 : state.runId())) {
                later.put(name, runId);
            } else if (state != null) {
                latest.put(name, new LatestStep(state.runId(), Status.SUCCEEDED, 0, null, null, null));
            }
        }
        if (!later.isEmpty()) {
            session
                    .query(
                            "select table_name, run_id, status, rows_rejected, error, error_code, error_without_data"
                                    + " from etl.steps where run_id in "
                                    + Columns.numbers(Set.copyOf(later.values())) + " and " + isOneOf(later.keySet()),
                            row -> Map.entry(
                                    row.getString(1),
                                    new LatestStep(
                                            row.getLong(2),
                                            Status.of(row.getString(3)),
                                            row.getLong(4),
                                            row.getString(5),
                                            row.getString(6),
                                            RunHistory.errorWithoutData(row))))
                    .stream()
                    .filter(step -> Objects.equals(
                            later.get(step.getKey()), step.getValue().runId()))
                    .forEach(step -> latest.put(step.getKey(), step.getValue()));
        }
        return latest;
    }

    /** Gives the run of the table's latest load that succeeded or failed. */
    public Optional<Long> latestEndedRun(Table table) {
        return Stream.concat(
                        latestRuns(List.of(table), "'failed'").values().stream(),
                        new TableStates(session)
                                .find(List.of(table.target())).values().stream().map(TableState::runId))
                .max(Long::compare);
    }

    private Map<String, Long> latestRuns(List<Table> tables, String statuses) {
        String named = tables.size() == 1
                ? " and " + isOneOf(List.of(tables.get(0).name().key()))
                : "";
        return session
                .query(
                        "select table_name, max(run_id) from etl.steps where status in (" + statuses + ") and "
                                + notInADryRun() + named + " group by table_name",
                        row -> Map.entry(row.getString(1), row.getLong(2)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** Lists a table's loads, newest first, from the runs with an id below {@code before}. */
    public List<PastLoad> loads(TableName table, @Nullable Long before, int limit) {
        return RunRange.newestFirst(
                session,
                before,
                limit,
                (range, max) -> session.query(
                        session.dialect()
                                .first(
                                        max,
                                        "*",
                                        "etl.steps where " + isOneOf(List.of(table.key())) + " and "
                                                + range.contains("run_id")
                                                + " and status in ('succeeded', 'failed') and "
                                                + notInADryRun() + " order by run_id desc"),
                        row -> new PastLoad(
                                row.getLong("run_id"),
                                Status.of(row.getString("status")),
                                Columns.instant(row, "started_at"),
                                Columns.number(row, "duration_ms"),
                                RunHistory.rowCounts(row))));
    }

    private String isOneOf(Collection<String> tables) {
        return tables.stream().map(session.dialect()::text).collect(joining(", ", "table_name in (", ")"));
    }

    private String notInADryRun() {
        return "run_id not in (select id from etl.runs where dry_run = "
                + session.dialect().truth(true) + ")";
    }
}
