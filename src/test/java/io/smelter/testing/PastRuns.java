package io.smelter.testing;

import io.smelter.warehouse.Session;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A history for {@link WideProject}, written straight into the control tables. Every 500th run, the first included,
 * loads all the tables. The others load the same five, as a feed would, and one in fifty of those fails.
 */
public final class PastRuns {
    private static final int FEED_TABLES = 5;

    private PastRuns() {}

    /** Leaves the sandbox stopped, so that a service can open its warehouse. */
    public static void seed(Sandbox sandbox, int runs) {
        List<String> tables = sandbox.smelter().tables().project().tables();
        // The rows of this real run are the pattern for the others.
        sandbox.load(tables.get(0));
        sandbox.stop();
        try (Session session = sandbox.observer().privateSession()) {
            statements(tables, runs).forEach(session::execute);
        }
        sandbox.stop();
    }

    private static List<String> statements(List<String> tables, int runs) {
        String names = IntStream.range(0, tables.size())
                .mapToObj(step -> "(" + step + ", '" + tables.get(step) + "')")
                .collect(Collectors.joining(", ", "(values ", ") t (step, name)"));
        String digits = "(values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))";
        String ids = "(select 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d as id from "
                + "%1$s a (d), %1$s b (d), %1$s c (d), %1$s d (d), %1$s e (d)) n".formatted(digits);
        String steps = """
                insert into etl.steps (run_id, step, table_name, status, attempt, started_at, finished_at, duration_ms, rows_read, rows_inserted, notes, error)
                select r.id, t.step, t.name, r.status, 1, r.started_at, r.finished_at, 20 + r.id % 30, 1, 1, '{"reads": "everything", "rejects": [], "lookups": [], "warnings": [], "messages": [], "failedChecks": []}',
                    case when r.status = 'failed' then 'No file matches one.csv.' end
                from etl.runs r, """ + names;
        return List.of(
                """
                insert into etl.runs (id, status, triggered_by, dry_run, request, units, project_hash, routines_hash, queued_at, started_at, finished_at, duration_ms, step_counts)
                select n.id, case when n.id %% 50 = 25 then 'failed' else 'succeeded' end, 'api', dry_run, request, units, project_hash, routines_hash, queued_at, started_at, finished_at, duration_ms, step_counts
                from etl.runs, %s where n.id between 2 and %d order by n.id""".formatted(ids, runs),
                "delete from etl.steps",
                steps + " where r.id % 500 = 1 or t.step < " + FEED_TABLES + " order by r.id, t.step",
                "update etl.tables set target = 'pattern'",
                """
                insert into etl.tables (target, made_by_smelter, layout, lineage, row_count, run_id, load_id, loaded_at)
                select s.table_name, made_by_smelter, layout, lineage, row_count, s.run_id, load_id, loaded_at
                from etl.tables, (select table_name, max(run_id) as run_id from etl.steps where status = 'succeeded' group by table_name) s""",
                "delete from etl.tables where target = 'pattern'",
                "update etl.counters set last_value = " + runs + " where name = 'run'");
    }
}
