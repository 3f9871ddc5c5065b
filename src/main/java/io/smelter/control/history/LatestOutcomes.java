package io.smelter.control.history;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.project.Table;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tracks when each table last succeeded and failed. Dry runs do not count, and neither does a backfill of the table,
 * which says nothing about its regular load. Each {@link #refresh} reads only the runs from the oldest one that was
 * unfinished at the previous call.
 */
public final class LatestOutcomes {
    /** @param table in lower case */
    private record Key(String table, Status status, boolean inBackfill) {}

    private record Outcome(long runId, Instant at) {}

    private final Map<Key, Outcome> latest = new HashMap<>();
    private long firstOpenRun;

    public void refresh(Session session) {
        // This is read first, so that a run that ends in between is read again next time.
        long nextFirstOpenRun = session.number(
                "select coalesce(min(case when status in ('queued', 'running') then id end), max(id), 0)"
                        + " from etl.runs where id >= ?",
                firstOpenRun);
        // The range has an end, so that a backfill that is queued meanwhile is not mistaken for a regular run.
        long nextRun = session.number("select coalesce(max(id), 0) + 1 from etl.runs");
        RunRange runs = new RunRange(firstOpenRun, nextRun);
        List<Long> backfills = backfills(session, runs);
        if (backfills.isEmpty()) {
            read(session, runs.contains("s.run_id"), false);
        } else {
            read(session, runs.contains("s.run_id") + " and s.run_id not in " + Columns.numbers(backfills), false);
            read(session, "s.run_id in " + Columns.numbers(backfills), true);
        }
        firstOpenRun = nextFirstOpenRun;
    }

    /**
     * Finds the backfills. The {@code like} also matches a param named from or to, so each match is parsed to be sure.
     */
    private static List<Long> backfills(Session session, RunRange runs) {
        return session
                .query(
                        "select id, request from etl.runs where " + runs.contains("id")
                                + " and (request like '%\"from\":\"%' or request like '%\"to\":\"%')",
                        row -> Map.entry(
                                row.getLong(1), Columns.json(row, "request", new TypeReference<RunRequest>() {})))
                .stream()
                .filter(run -> run.getValue().backfills())
                .map(Map.Entry::getKey)
                .toList();
    }

    private void read(Session session, String condition, boolean inBackfill) {
        session.query(
                        "select s.table_name, s.status, max(s.run_id), max(s.finished_at) as finished_at"
                                + " from etl.steps s join etl.runs r on r.id = s.run_id"
                                + " where " + condition + " and s.status in ('succeeded', 'unchanged', 'failed')"
                                + " and r.dry_run = " + session.dialect().truth(false)
                                + " group by s.table_name, s.status",
                        row -> Map.entry(
                                new Key(row.getString(1), Status.of(row.getString(2)), inBackfill),
                                new Outcome(row.getLong(3), requireNonNull(Columns.instant(row, "finished_at")))))
                .forEach(outcome -> latest.merge(
                        outcome.getKey(),
                        outcome.getValue(),
                        (one, other) -> one.runId() > other.runId() ? one : other));
    }

    /** Gives the time at which a step of the table last ended with one of these statuses. */
    public Optional<Instant> last(Table table, Status... statuses) {
        return outcomes(table, statuses).map(Outcome::at).max(Comparator.naturalOrder());
    }

    /**
     * Says whether the table's latest run failed. It compares run ids and not times, because a run that fails after a
     * later one has loaded the table leaves nothing to fix.
     */
    public boolean isFailing(Table table) {
        return outcomes(table, Status.FAILED)
                .anyMatch(failure -> outcomes(table, Status.SUCCEEDED, Status.UNCHANGED)
                        .allMatch(success -> success.runId() < failure.runId()));
    }

    /**
     * Gives the outcomes that count. A table that cannot be backfilled loads as usual in a backfill run, so there it
     * counts.
     */
    private Stream<Outcome> outcomes(Table table, Status... statuses) {
        String name = table.name().key();
        return Arrays.stream(statuses)
                .flatMap(status -> Stream.of(new Key(name, status, false), new Key(name, status, true)))
                .filter(key -> !(key.inBackfill() && table.extract().canBackfill()))
                .flatMap(key -> Stream.ofNullable(latest.get(key)));
    }
}
