package io.smelter.control;

import static java.util.Objects.requireNonNull;

import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** When each table last succeeded and failed, dry runs aside. After the first time it reads only the newer runs. */
public final class StepEnds {
    /** @param table in lower case */
    private record Key(String table, Status status) {}

    private record End(long runId, Instant at) {}

    private final Map<Key, End> latest = new HashMap<>();
    private long firstOpenRun;

    public void catchUp(Session session) {
        // Asked first: a run that ends in between is then read again next time.
        long nextFirstOpenRun = session.number(
                "select coalesce(min(case when status in ('queued', 'running') then id end), max(id), 0)"
                        + " from etl.runs where id >= ?",
                firstOpenRun);
        session.query(
                        "select s.table_name, s.status, max(s.run_id), max(s.finished_at) as finished_at"
                                + " from etl.steps s join etl.runs r on r.id = s.run_id"
                                + " where s.run_id >= ? and s.status in ('succeeded', 'unchanged', 'failed')"
                                + " and r.dry_run = " + session.dialect().truth(false)
                                + " group by s.table_name, s.status",
                        row -> Map.entry(
                                new Key(row.getString(1), Status.of(row.getString(2))),
                                new End(row.getLong(3), requireNonNull(Columns.instant(row, "finished_at")))),
                        firstOpenRun)
                .forEach(end -> latest.merge(
                        end.getKey(), end.getValue(), (one, other) -> one.runId() > other.runId() ? one : other));
        firstOpenRun = nextFirstOpenRun;
    }

    /** When a step of the table last ended in one of these. */
    public Optional<Instant> last(String table, Status... statuses) {
        return ends(table, statuses).map(End::at).max(Comparator.naturalOrder());
    }

    /** By the order of the runs: one that fails because a later one has loaded the table leaves nothing to mend. */
    public boolean isFailing(String table) {
        return ends(table, Status.FAILED)
                .anyMatch(failure -> ends(table, Status.SUCCEEDED, Status.UNCHANGED)
                        .allMatch(success -> success.runId() < failure.runId()));
    }

    private Stream<End> ends(String table, Status... statuses) {
        return Arrays.stream(statuses).flatMap(status -> Stream.ofNullable(latest.get(new Key(table, status))));
    }
}
