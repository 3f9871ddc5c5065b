package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A {@code _load_id} cursor, {@code onlyChanged} and dropping the row order apply only where they are proved safe. */
class ProvedShortcutsTest extends EngineSuite {
    private static final String ORDERS =
            "source: {file: o.csv}\nwrite: merge\nkey: [id]\nmissing: delete\ncolumns: {id: int, cust: int, n: int}\n";
    private static final RunRequest ONLY_CHANGED =
            RunRequest.EVERYTHING.with().onlyChanged(true).build();

    /** A model with a key {@code id} and a value {@code n}, and whether it reads only new stamps after each change. */
    private record Case(boolean afterInsert, boolean afterUpdate, String header, String sql) {}

    @BeforeEach
    void orders() {
        sandbox.project("bronze/o.yaml", ORDERS);
        orders("1,7,10", "2,8,20");
    }

    private void orders(String... rows) {
        sandbox.data("o.csv", "id,cust,n\n" + String.join("\n", rows) + "\n");
    }

    private void model(String name, String header, String sql) {
        sandbox.project(
                "silver/" + name + ".sql",
                "/*---\nextract: {cursor: _load_id}\nwrite: merge\nkey: [id]\nmissing: delete\n" + header + "\n---*/ "
                        + sql);
    }

    private static String reads(Run run, String table) {
        return step(run, table).reads();
    }

    @Test
    void aLoadIdCursorGivesWhatAFullReadWouldAndReadsNoMoreThanItMust() {
        // A routine that reads a table needs it to exist.
        sandbox.load();
        sandbox.project("routines/r.duckdb.sql", """
                        create or replace macro silver.twice(x) as 2 * x;
                        create or replace macro silver.small() as table select * from bronze.o where n < 25;""")
                .project("routines/r.postgres.sql", """
                        create or replace function silver.twice(x int) returns int return 2 * x;
                        create or replace view silver.small as select * from bronze.o where n < 25;""")
                .project("routines/r.sqlserver.sql", """
                        create function silver.twice(@x int) returns int as begin return 2 * @x; end
                        GO
                        create function silver.small() returns table as return select * from bronze.o where n < 25""");
        List<Case> cases = List.of(
                new Case(true, true, "", "select * from bronze.o"),
                new Case(
                        true,
                        true,
                        "",
                        "select id * 2 as id, silver.twice(n) as n, _load_id from bronze.o o where o.id > 0"),
                new Case(true, true, "where: n < 25", "select * from bronze.o"),
                new Case(
                        true,
                        true,
                        "",
                        "select id, n, _load_id from bronze.o union all select -id, n, _load_id from bronze.o"),
                new Case(true, false, "", "select * from silver.small" + sql("()", "()", "")),
                new Case(true, false, "", "select n as id, n, _load_id from bronze.o"),
                new Case(true, false, "columns: {id: {from: m}}", "select n as m, n, _load_id from bronze.o"),
                new Case(true, false, "latest_by: cust", "select * from bronze.o"),
                new Case(
                        true,
                        false,
                        "",
                        "select cust as id, count(*) as n, max(_load_id) as _load_id from bronze.o group by cust"),
                new Case(
                        false,
                        false,
                        "",
                        "select cust as id, count(*) as n, min(_load_id) as _load_id from bronze.o group by cust"),
                new Case(
                        false,
                        false,
                        "",
                        "select max(id) as id, cust as n, max(_load_id) as _load_id from bronze.o group by cust"),
                new Case(
                        false,
                        false,
                        "",
                        "select cust as id, 1 as n, max(_load_id) as _load_id from bronze.o group by cust having count(*) = 1"),
                new Case(false, false, "", "select id, n, cast(1 as bigint) as _load_id from bronze.o"),
                new Case(
                        false,
                        false,
                        "",
                        "with o as (select * from bronze.o) select id, (select sum(n) from o) as n, _load_id from o"),
                new Case(false, false, "where: n = (select max(n) from bronze.o)", "select * from bronze.o"),
                new Case(false, false, "where: n < 25", "select cust as id, n, _load_id from bronze.o"));
        for (int i = 0; i < cases.size(); i++) {
            model("m" + i, cases.get(i).header(), cases.get(i).sql());
        }
        sandbox.load();

        orders("1,7,10", "2,8,20", "3,7,30");
        Run inserted = loadAndCompare(cases);
        orders("1,6,40", "2,8,20", "3,7,30");
        Run updated = loadAndCompare(cases);

        for (int i = 0; i < cases.size(); i++) {
            Case each = cases.get(i);
            assertThat(reads(inserted, "silver.m" + i))
                    .as("%s", each)
                    .startsWith(each.afterInsert() ? "from the watermark" : "everything, because bronze.o has changed");
            assertThat(reads(updated, "silver.m" + i))
                    .as("%s", each)
                    .startsWith(each.afterUpdate() ? "from the watermark" : "everything, because bronze.o has");
        }
    }

    private Run loadAndCompare(List<Case> cases) {
        Run run = sandbox.load();
        List<List<String>> incremental = rowsOfEach(cases);
        sandbox.load(RunRequest.EVERYTHING
                .with()
                .select(List.of("silver"))
                .fullRefresh(true)
                .build());
        assertThat(incremental).isEqualTo(rowsOfEach(cases));
        return run;
    }

    private List<List<String>> rowsOfEach(List<Case> cases) {
        List<List<String>> rows = new ArrayList<>();
        for (int i = 0; i < cases.size(); i++) {
            rows.add(sandbox.rows("select id, n from silver.m" + i + " order by id"));
        }
        return rows;
    }

    @Test
    void theClockAndWhatAHeaderReadsAreReasonsToReadEverything() {
        sandbox.project("bronze/c.yaml", "source: {file: c.csv}\ncolumns: {id: int}")
                .data("c.csv", "id\n7\n");
        model("listed", "where: cust in (select id from bronze.c)", "select * from bronze.o");
        model("timed", "", "select *, current_timestamp as seen from bronze.o");
        sandbox.load();

        Run run = sandbox.data("c.csv", "id\n8\n").load();

        assertThat(reads(run, "silver.listed")).contains("bronze.c, which its header reads, has changed");
        assertThat(sandbox.rows("select id from silver.listed")).containsExactly("2");
        assertThat(reads(run, "silver.timed")).contains("its SQL uses current_timestamp");
    }

    @Test
    void closedVersionsAndFlaggedDeletesLeaveTheResult() {
        sandbox.project("bronze/o.yaml", ORDERS + "surrogate_key: k\nscd: 2");
        model("live", "", "select id, n, _load_id from bronze.o where k > 0 and _is_current = " + sql("true", "1"));
        model("versions", "", "select k as id, _is_deleted, _load_id from bronze.o where k > 0");
        sandbox.load();

        orders("1,7,11");
        Run run = sandbox.load();

        assertThat(sandbox.rows("select id, n from silver.live")).containsExactly("1|11");
        assertThat(reads(run, "silver.versions")).startsWith("from the watermark");
        assertThat(sandbox.rows("select id, _is_deleted from silver.versions order by id"))
                .containsExactly("1|false", "2|true", "3|false");
    }

    @Test
    void aColumnThatIsWidenedUpstreamIsReadAgain() {
        sandbox.execute("create table outside (id int, n decimal(5,1))", "insert into outside values (1, 1.5)")
                .project("bronze/w.sql", "/*---\nwrite: merge\nkey: [id]\n---*/ select id, n from outside");
        model("m", "", "select id, cast(n as varchar(20)) as n, _load_id from bronze.w");
        sandbox.load();

        Run run = sandbox.execute("drop table outside", "create table outside (id int, n decimal(7,3))")
                .execute("insert into outside values (1, 1.5)")
                .load();

        assertThat(reads(run, "silver.m")).contains("bronze.w has had rows removed or columns changed");
        assertThat(sandbox.value("select n from silver.m"))
                .isEqualTo(sandbox.value("select cast(n as varchar(20)) from bronze.w"));
    }

    @Test
    void onlyChangedReloadsWhatReadsTheClock() {
        sandbox.project("silver/v.sql", "/*--- write: view ---*/ select id, current_timestamp as seen from bronze.o")
                .project("gold/timed.sql", "select id, seen from silver.v")
                .project("gold/plain.sql", "select cust, sum(n) as n from bronze.o group by cust")
                .project(
                        "bronze/f.yaml",
                        "source: {file: o.csv}\ncolumns: {n: int}\nwhere: n < "
                                + sql("extract(year from current_timestamp)", "year(current_timestamp)"))
                .load();

        Run run = sandbox.load(ONLY_CHANGED);

        assertThat(List.of("bronze.o", "gold.plain", "gold.timed", "bronze.f"))
                .map(table -> step(run, table).status())
                .containsExactly(Status.UNCHANGED, Status.UNCHANGED, Status.SUCCEEDED, Status.SUCCEEDED);
    }

    @Test
    void onlyChangedRunsTheChecksThatCanLapse() {
        sandbox.execute("create table barred (id int)")
                .project("silver/fresh.sql", """
                        /*--- checks: [{fresh: {column: _loaded_at, within: 1h}}] ---*/ select id from bronze.o""")
                .project("silver/warned.sql", """
                        /*--- checks: [{fresh: {column: _loaded_at, within: 1h}, severity: warn}] ---*/
                        select id from bronze.o""")
                .project("silver/allowed.sql", """
                        /*--- checks: [{expect: "id not in (select id from barred)"}] ---*/ select id from bronze.o""")
                .load();
        assertThat(sandbox.load(ONLY_CHANGED).steps()).allMatch(step -> step.status() == Status.UNCHANGED);

        sandbox.execute(
                "insert into barred values (1)",
                "update silver.fresh set _loaded_at = '2020-01-01'",
                "update silver.warned set _loaded_at = '2020-01-01'");
        Run run = sandbox.run(ONLY_CHANGED);

        assertThat(step(run, "bronze.o").status()).isEqualTo(Status.UNCHANGED);
        assertThat(step(run, "silver.fresh").error()).contains("The check 'fresh: _loaded_at");
        assertThat(step(run, "silver.allowed").error()).contains("The check 'expect: id not in");
        assertThat(step(run, "silver.warned").status()).isEqualTo(Status.UNCHANGED);
        assertThat(step(run, "silver.warned").warnings())
                .singleElement()
                .asString()
                .contains("fresh");
        assertThat(sandbox.run(ONLY_CHANGED.only(List.of("silver.fresh"))).status())
                .isEqualTo(Status.FAILED);
    }

    /** The wrong rows come only by a race between threads, so this looks at the setting that rules it out. */
    @Test
    void aLimitInAViewOrAMacroKeepsTheRowOrder() {
        engine.assume(Feature.DUCKDB_SQL);
        String select = "select current_setting('preserve_insertion_order') as ordered from ";
        sandbox.project("routines/r.sql", "create or replace macro firsts() as table select * from range(9) limit 1")
                .project("silver/first.sql", "/*--- write: view ---*/ select * from range(9) limit 1")
                .project("silver/every.sql", "/*--- write: view ---*/ select * from range(1)")
                .project("gold/a.sql", select + "silver.first")
                .project("gold/b.sql", select + "firsts()")
                .project("gold/c.sql", select + "silver.every")
                .load();

        assertThat(sandbox.value("select a.ordered, b.ordered, c.ordered from gold.a, gold.b, gold.c"))
                .isEqualTo("true|true|false");
    }
}
