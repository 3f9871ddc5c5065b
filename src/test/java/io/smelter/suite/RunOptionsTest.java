package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.TableWatermarks;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cursors on files and models, and the run options that choose what is read. */
class RunOptionsTest extends EngineSuite {
    private static final String ORDERS =
            "source: {file: o.csv}\nwrite: merge\nkey: [id]\nextract: {cursor: seen, reconcile: never}\ncolumns: {id: int, n: int, seen: timestamp}\n";
    private static final String HEADER = "id,n,seen\n";

    @BeforeEach
    void orders() {
        sandbox.project("bronze/o.yaml", ORDERS).data("o.csv", HEADER + "1,1,2026-01-01 09:00\n2,1,2026-01-01 10:00\n");
    }

    private static RunRequest.Builder options() {
        return RunRequest.EVERYTHING.with();
    }

    private List<String> rows(String table) {
        return sandbox.rows("select id, n from " + table + " order by id");
    }

    private String planned(String table) {
        return sandbox.smelter()
                .runs()
                .plan(options().select(List.of(table)).build())
                .steps()
                .get(0)
                .reads();
    }

    @Test
    void tiesLateCommitsNullsAndFutureRowsAllLoad() {
        assertThat(planned("bronze.o")).isEqualTo("everything, because this is its first load");
        sandbox.load();
        assertThat(planned("bronze.o")).isEqualTo("from the watermark 2026-01-01T10:00:00");
        String more = HEADER
                + "1,9,2026-01-01 09:00\n2,1,2026-01-01 10:00\n3,1,2026-01-01 10:00\n4,1,2026-01-01 09:59\n5,1,\n6,1,2099-01-01 00:00\n";

        Step step = step(sandbox.data("o.csv", more).load(), "bronze.o");

        assertThat(step.rows()).isEqualTo(new RowCounts(5, 4, 0, 1, 0, 0, 0, 0, 0));
        assertThat(step.watermark()).isEqualTo("2026-01-01T10:00:00");
        sandbox.data("o.csv", more + "7,1,2026-01-02 00:00\n").load();
        assertThat(rows("bronze.o")).containsExactly("1|1", "2|1", "3|1", "4|1", "5|1", "6|1", "7|1");
    }

    @Test
    void aLoadThatFailsAfterWritingLeavesRowsAndWatermark() {
        sandbox.project("bronze/o.yaml", ORDERS + "checks: [{expect: n > 0}]").load();

        Run failed = sandbox.data("o.csv", HEADER + "3,1,2026-02-01\n4,0,2026-03-01\n")
                .run();

        assertThat(step(failed, "bronze.o").watermark()).isEqualTo("2026-01-01T10:00:00");
        assertThat(rows("bronze.o")).hasSize(2);
        sandbox.data("o.csv", HEADER + "3,1,2026-02-01\n4,1,2026-03-01\n").load();
        assertThat(rows("bronze.o")).hasSize(4);
    }

    @Test
    void aDryRunWithAFullRefreshFindsWhatTheCursorMissedAndChangesNothing() {
        sandbox.project("silver/total.sql", "select sum(n) as n from bronze.o where n > 0");
        Run first = sandbox.load(options().dryRun(true).build());
        assertThat(first.steps()).map(step -> step.rows().inserted()).containsExactly(2L, 1L);
        assertThat(sandbox.rows("select 1 from information_schema.tables where table_schema in ('bronze', 'silver')"))
                .isEmpty();

        sandbox.load();
        Run reconciled = sandbox.data("o.csv", HEADER + "1,9,2026-01-01 09:00\n")
                .load(options().dryRun(true).fullRefresh(true).build());

        assertThat(step(reconciled, "bronze.o").rows()).isEqualTo(new RowCounts(1, 0, 1, 0, 0, 0, 0, 0, 1));
        assertThat(rows("bronze.o")).containsExactly("1|1", "2|1");
        assertThat(sandbox.smelter().watermarks().get("bronze.o").value()).isEqualTo("2026-01-01T10:00:00");
    }

    private Sandbox model(String keys, String n) {
        return sandbox.project(
                "silver/m.sql",
                "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: seen}\n" + keys + "---*/ select id, " + n
                        + " as n, seen from bronze.o");
    }

    @Test
    void changedLogicIsReadInFullOnceUnlessTheTableOptsOut() {
        model("", "n").load();
        model("", "/* as before */ n");
        assertThat(planned("silver.m")).startsWith("from the watermark");

        model("", "n * 2");
        assertThat(planned("silver.m")).contains("definition");
        sandbox.load();
        assertThat(rows("silver.m")).containsExactly("1|2", "2|2");
        assertThat(planned("silver.m")).startsWith("from the watermark");

        model("on_change: keep\n", "n * 3").load();
        assertThat(rows("silver.m")).containsExactly("1|2", "2|3");
    }

    @Test
    void theLoadIdIsAnExactCursorAndARemovalUpstreamMeansAFullRead() {
        sandbox.project("bronze/o.yaml", ORDERS + "missing: delete")
                .project(
                        "silver/m.sql",
                        "/*---\nwrite: merge\nkey: [id]\nmissing: delete\nextract: {cursor: _load_id}\n---*/ select * from bronze.o")
                .load();
        assertThat(step(sandbox.load(), "silver.m").rows().read()).isZero();

        Run changed = sandbox.data("o.csv", HEADER + "2,5,2026-01-01 10:00\n").load();
        assertThat(step(changed, "silver.m").rows()).isEqualTo(new RowCounts(1, 0, 1, 0, 0, 0, 0, 0, 0));

        sandbox.load(options().select(List.of("bronze")).fullRefresh(true).build());
        assertThat(step(sandbox.load("silver"), "silver.m").reads()).contains("bronze.o has had rows removed");
        assertThat(rows("silver.m")).containsExactly("2|5");
    }

    @Test
    void onlyChangedPassesOverWhatIsAsItWas() {
        RunRequest onlyChanged = options().onlyChanged(true).build();
        Supplier<List<Status>> statuses = () ->
                sandbox.load(onlyChanged).steps().stream().map(Step::status).toList();
        sandbox.execute("create table outside (n int)")
                .project("silver/m.sql", "select id, n from bronze.o")
                .project("silver/open.sql", "select n from outside")
                .load();

        sandbox.data("o.csv", HEADER + "1,1,2026-01-01 09:00\n2,1,2026-01-01 10:00\n");
        assertThat(statuses.get()).containsExactly(Status.UNCHANGED, Status.UNCHANGED, Status.SUCCEEDED);
        sandbox.data("o.csv", HEADER + "2,1,2026-01-01 10:00\n");
        assertThat(statuses.get()).containsExactly(Status.SUCCEEDED, Status.UNCHANGED, Status.SUCCEEDED);
        sandbox.data("o.csv", HEADER + "2,7,2026-01-01 10:00\n");
        assertThat(statuses.get()).containsOnly(Status.SUCCEEDED);
        sandbox.execute("drop table silver.m");
        assertThat(statuses.get()).containsExactly(Status.UNCHANGED, Status.SUCCEEDED, Status.SUCCEEDED);
    }

    @Test
    void aRebuildDropsOnlyTablesThatAreNamedAndOnlyIfItSucceeds() {
        RunRequest rebuild = options()
                .select(List.of("bronze.o"))
                .rebuild(List.of("bronze.o"))
                .build();
        sandbox.load();
        assertThat(sandbox.data("o.csv", HEADER + "x,1,\n").run(rebuild).status())
                .isEqualTo(Status.FAILED);
        assertThat(rows("bronze.o")).hasSize(2);

        Run run = sandbox.data("o.csv", HEADER + "7,1,2020-01-01\n").load(rebuild);

        assertThat(rows("bronze.o")).containsExactly("7|1");
        assertThat(step(run, "bronze.o").watermark()).isEqualTo("2020-01-01T00:00:00");
        assertThat(sandbox.value("select count(*) from etl.rejects")).isEqualTo("0");
        assertThatThrownBy(
                        () -> sandbox.run(options().rebuild(List.of("bronze")).build()))
                .hasMessageContaining("each must be named");
    }

    @Test
    void aTableThatWasEmptiedByHandIsReadAgain() {
        sandbox.load();
        sandbox.execute("delete from bronze.o").load();

        assertThat(rows("bronze.o")).hasSize(2);
    }

    @Test
    void aWatermarkCanBeMovedAndResetAndEachMoveIsRecorded() {
        TableWatermarks watermarks = sandbox.smelter().watermarks();
        Run first = sandbox.load();

        watermarks.move("bronze.o", "2026-01-01 09:02", null);
        assertThat(step(sandbox.load(options().onlyChanged(true).build()), "bronze.o")
                        .rows()
                        .read())
                .isEqualTo(2);
        assertThat(watermarks.reset("bronze.o", null).value()).isNull();

        assertThat(planned("bronze.o")).contains("it has no watermark");
        assertThat(watermarks.get("bronze.o").moves())
                .map(move -> move.to() + " " + move.runId())
                .containsExactly(
                        "null null",
                        "2026-01-01T10:00:00 " + (first.id() + 1),
                        "2026-01-01T09:02:00 null",
                        "2026-01-01T10:00:00 " + first.id());
        assertThatThrownBy(() -> watermarks.move("bronze.o", "2999-01-01", null))
                .hasMessageContaining("in the future");
        assertThatThrownBy(() -> watermarks.move("bronze.o", "soon", null))
                .hasMessageContaining("not a valid timestamp");
    }

    @Test
    void aLoadIdCursorReadsEverythingWhenARowMayHaveLeftTheResult() {
        String header = "/*---\nwrite: merge\nmissing: delete\nextract: {cursor: _load_id}\nkey: [%s]\n---*/ ";
        sandbox.project("silver/small.sql", header.formatted("id") + "select * from bronze.o where n < 5")
                .project(
                        "silver/sums.sql",
                        header.formatted("n")
                                + "select n, count(*) as id, max(_load_id) as _load_id from bronze.o group by n")
                .project(
                        "silver/ranks.sql",
                        header.formatted("id") + "select id, count(*) over () as n, _load_id from bronze.o")
                .load();

        sandbox.data("o.csv", HEADER + "2,7,2026-01-01 10:00\n").load();
        sandbox.data("o.csv", HEADER + "3,7,2026-01-01 11:00\n").load();

        assertThat(rows("silver.small")).containsExactly("1|1");
        assertThat(rows("silver.sums")).containsExactly("1|1", "2|7");
        assertThat(rows("silver.ranks")).containsExactly("1|3", "2|3", "3|3");
    }

    @Test
    void aBackfillLeavesLoadIdCursorsAloneAndBringsBackNoDeletedKey() {
        sandbox.project("bronze/o.yaml", ORDERS + "deleted_when: n = 0")
                .project(
                        "silver/m.sql",
                        "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: _load_id}\n---*/ select * from bronze.o")
                .data("o.csv", HEADER + "1,1,2026-01-01 09:00\n1,0,2026-01-03 09:00\n2,1,2026-01-03 10:00\n")
                .load();

        sandbox.load(options().range("2026-01-01", "2026-01-02").build());

        assertThat(rows("silver.m")).containsExactly("2|1");
    }

    @Test
    void aBackfillOfAnEmptyRangeFails() {
        Run run = sandbox.run(options().range("2026-01-02", "2026-01-02").build());

        assertThat(step(run, "bronze.o").error()).contains("'from' must come before 'to'");
    }

    @Test
    void aCursorValueThatIsRejectedDoesNotMoveTheWatermark() {
        sandbox.project(
                        "bronze/o.yaml",
                        "source: {file: o.csv}\nwrite: merge\nkey: [id]\nextract: {cursor: n}\nmax_rejects: 1\n"
                                + "columns: {id: int, n: {type: int, max: 100}}")
                .data("o.csv", "id,n\n1,1\n2,999\n");

        assertThat(step(sandbox.load(), "bronze.o").watermark()).isEqualTo("1");
    }

    @Test
    void aRebuildUpstreamMeansAFullRead() {
        sandbox.project(
                        "silver/m.sql",
                        "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: seen}\n---*/ select id, n, seen from bronze.o")
                .load();

        sandbox.data("o.csv", HEADER + "1,9,2026-01-01 09:00\n2,1,2026-01-01 10:00\n")
                .load(options().rebuild(List.of("bronze.o")).build());

        assertThat(rows("silver.m")).containsExactly("1|9", "2|1");
    }

    @Test
    void aStoredKeyThatTheFilterNoLongerPassesIsWarnedOf() {
        sandbox.project(
                        "silver/m.sql",
                        "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: seen}\nwhere: n < 5\n---*/ select id, n, seen from bronze.o")
                .load();

        Run run = sandbox.data("o.csv", HEADER + "1,9,2026-01-02 09:00\n").load();

        assertThat(step(run, "silver.m").warnings().toString()).contains("no longer holds for 1 of the stored keys");
    }

    @Test
    void aDimensionIsRebuiltWithItsFactsOrNotAtAll() {
        String fact = "/*---\nlookups: {o_key: {table: gold.d, match: {id: id}}}\n%s---*/ select 2 as id";
        sandbox.project(
                        "gold/d.sql",
                        "/*---\nwrite: merge\nkey: [id]\nsurrogate_key: o_key\n---*/ select id from bronze.o")
                .project("gold/f.sql", fact.formatted(""))
                .load();
        RunRequest rebuild = options().rebuild(List.of("bronze.o", "gold.d")).build();
        String joined = "select d.id, f.o_key from gold.f f join gold.d d on d.o_key = f.o_key";

        sandbox.data("o.csv", HEADER + "2,1,2026-01-01 10:00\n")
                .project("gold/f.sql", fact.formatted("checks: [{rows: {min: 5}}]\n"));
        assertThat(sandbox.run(rebuild).status()).isEqualTo(Status.FAILED);
        assertThat(sandbox.rows(joined)).containsExactly("2|2");

        sandbox.project("gold/f.sql", fact.formatted("")).load(rebuild);
        assertThat(sandbox.rows(joined)).containsExactly("2|1");
    }
}
