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
 * When each table last succeeded and failed, dry runs aside. A backfill of it does not count either, since that says
 * nothing of its regular load. After the first time it reads only the newer runs.
 */
public final class LatestOutcomes {
    /** @param table in lower case */
    private record Key(String table, Status status, boolean inBackfill) {}

    private record End(long runId, Instant at) {}

    private final Map<Key, End> latest = new HashMap<>();
    private long firstOpenRun;

    public void refresh(Session session) {
        // Asked first: a run that ends in between is then read again next time.
        long nextFirstOpenRun = session.number(
                "select coalesce(min(case when status in ('queued', 'running') then id end), max(id), 0)"
                        + " from etl.runs where id >= ?",
                firstOpenRun);
        // So that no backfill that is queued meanwhile passes for a regular run.
        long nextRun = session.number("select coalesce(max(id), 0) + 1 from etl.runs");
        RunRange runs = new RunRange(firstOpenRun, nextRun);
        List<Long> backfills = backfills(session, runs);
        if (backfills.isEmpty()) {
            read(session, runs.holds("s.run_id"), false);
        } else {
            read(session, runs.holds("s.run_id") + " and s.run_id not in " + Columns.numbers(backfills), false);
            read(session, "s.run_id in " + Columns.numbers(backfills), true);
        }
        firstOpenRun = nextFirstOpenRun;
    }

    /** The text finds a param of the same name too. */
    private static List<Long> backfills(Session session, RunRange runs) {
        return session
                .query(
                        "select id, request from etl.runs where " + runs.holds("id")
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
                                new End(row.getLong(3), requireNonNull(Columns.instant(row, "finished_at")))))
                .forEach(end -> latest.merge(
                        end.getKey(), end.getValue(), (one, other) -> one.runId() > other.runId() ? one : other));
    }

    /** When a step of the table last ended in one of these. */
    public Optional<Instant> last(Table table, Status... statuses) {
        return ends(table, statuses).map(End::at).max(Comparator.naturalOrder());
    }

    /** By the order of the runs: one that fails because a later one has loaded the table leaves nothing to mend. */
    public boolean isFailing(Table table) {
        return ends(table, Status.FAILED)
                .anyMatch(failure -> ends(table, Status.SUCCEEDED, Status.UNCHANGED)
                        .allMatch(success -> success.runId() < failure.runId()));
    }

    /** A table without a range to backfill is loaded as ever in such a run. */
    private Stream<End> ends(Table table, Status... statuses) {
        String name = table.name().key();
        return Arrays.stream(statuses)
                .flatMap(status -> Stream.of(new Key(name, status, false), new Key(name, status, true)))
                .filter(key -> !(key.inBackfill() && table.extract().canBackfill()))
                .flatMap(key -> Stream.ofNullable(latest.get(key)));
    }
}
