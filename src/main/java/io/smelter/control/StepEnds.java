package io.smelter.control;

import static java.util.Objects.requireNonNull;

import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** When each table last succeeded and failed, dry runs aside. After the first time it reads only the newer runs. */
public final class StepEnds {
    /** @param table in lower case */
    private record Key(String table, boolean succeeded) {}

    private final Map<Key, Instant> latest = new HashMap<>();
    private long firstOpenRun;

    public void catchUp(Session session) {
        // Asked first: a run that ends in between is then read again next time.
        long nextFirstOpenRun = session.number(
                "select coalesce(min(case when status in ('queued', 'running') then id end), max(id), 0)"
                        + " from etl.runs where id >= ?",
                firstOpenRun);
        session.query(
                        "select s.table_name, s.status, max(s.finished_at) as finished_at"
                                + " from etl.steps s join etl.runs r on r.id = s.run_id"
                                + " where s.run_id >= ? and s.status in ('succeeded', 'unchanged', 'failed')"
                                + " and r.dry_run = " + session.dialect().truth(false)
                                + " group by s.table_name, s.status",
                        row -> Map.entry(
                                new Key(
                                        row.getString(1),
                                        Status.of(row.getString(2)).isSuccess()),
                                requireNonNull(Columns.instant(row, "finished_at"))),
                        firstOpenRun)
                .forEach(end ->
                        latest.merge(end.getKey(), end.getValue(), (one, other) -> one.isAfter(other) ? one : other));
        firstOpenRun = nextFirstOpenRun;
    }

    public Optional<Instant> lastSuccess(String table) {
        return Optional.ofNullable(latest.get(new Key(table, true)));
    }

    /** Whether a failure is the last thing that happened to it. */
    public boolean isFailing(String table) {
        Instant failure = latest.get(new Key(table, false));
        return failure != null && lastSuccess(table).map(failure::isAfter).orElse(true);
    }
}
