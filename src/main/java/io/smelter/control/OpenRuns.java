package io.smelter.control;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Board.OpenRun;
import io.smelter.control.Board.OpenStep;
import io.smelter.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the unfinished runs. Of those that were seen before, it reads only the steps that can have changed since. */
record OpenRuns(Session session, List<OpenRun> seen) {
    /** Oldest first. */
    List<OpenRun> read() {
        Map<Long, List<OpenStep>> known = seen.stream().collect(Collectors.toMap(OpenRun::id, OpenRun::steps));
        Map<Long, OpenRun> runs = new LinkedHashMap<>();
        session.query(
                        "select id, started_at, cancellation from etl.runs where status in ('queued', 'running') order by id",
                        row -> new OpenRun(
                                row.getLong("id"),
                                Columns.instant(row, "started_at"),
                                row.getString("cancellation"),
                                new ArrayList<>(known.getOrDefault(row.getLong("id"), List.of()))))
                .forEach(run -> runs.put(run.id(), run));
        if (!runs.isEmpty()) {
            List<Long> unseen =
                    runs.keySet().stream().filter(id -> !known.containsKey(id)).toList();
            session.query(
                    "select run_id, step, table_name, status, attempt, worker, load_id from etl.steps where run_id in "
                            + Columns.numbers(runs.keySet())
                            + " and (load_id >= ? or status not in ('queued', 'succeeded', 'unchanged')"
                            + (unseen.isEmpty() ? "" : " or run_id in " + Columns.numbers(unseen))
                            + ") order by run_id, step",
                    row -> note(row, requireNonNull(runs.get(row.getLong(1))).steps()),
                    firstUnsettledLoad());
        }
        return List.copyOf(runs.values());
    }

    /** A step succeeds, or is queued again, only under a claim: one that was seen running, or a later one. */
    private long firstUnsettledLoad() {
        long highest = 0;
        long firstRunning = Long.MAX_VALUE;
        for (OpenRun run : seen) {
            for (OpenStep step : run.steps()) {
                highest = Math.max(highest, step.loadId());
                if (step.status() == Status.RUNNING) {
                    firstRunning = Math.min(firstRunning, step.loadId());
                }
            }
        }
        return Math.min(firstRunning, highest + 1);
    }

    private static OpenStep note(ResultSet row, List<OpenStep> steps) throws SQLException {
        int number = row.getInt(2);
        OpenStep step = new OpenStep(
                row.getString(3), Status.of(row.getString(4)), row.getInt(5), row.getString(6), row.getLong(7));
        if (number < steps.size()) {
            steps.set(number, step);
        } else {
            steps.add(step);
        }
        return step;
    }
}
