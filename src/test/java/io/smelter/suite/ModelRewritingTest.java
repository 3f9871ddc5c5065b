package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.TableView;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A model's stars leave out the stamps, and its tables go by their targets. */
class ModelRewritingTest extends EngineSuite {
    /** A model, the columns that it is to have besides its own stamps, and how many rows. */
    private record Case(String sql, String columns, int rows) {}

    @BeforeEach
    void loadInTurn() {
        sandbox.project("bronze/a.yaml", "source: {file: a.csv}\ncolumns: {id: int}")
                .project("bronze/b.yaml", "source: {file: a.csv}\ncolumns: {id: int}\ntarget: dev.b2")
                .project("bronze/c.yaml", "source: {file: c.csv}\ncolumns: {id: int}")
                .data("a.csv", "id,name\n1,x\n2,y\n")
                .data("c.csv", "id,city\n1,Oslo\n")
                .load();
    }

    private void verify(Case... cases) {
        for (int i = 0; i < cases.length; i++) {
            sandbox.project("gold/m" + i + ".sql", cases[i].sql());
        }
        sandbox.project("silver/v.sql", "/*--- write: view ---*/ select * from bronze.a union select * from bronze.b")
                .load("silver", "gold");
        for (int i = 0; i < cases.length; i++) {
            List<String> columns = sandbox.smelter().tables().get("gold.m" + i).columns().stream()
                    .map(TableView.TypedColumn::name)
                    .toList();
            assertThat(String.join(" ", columns))
                    .as(cases[i].sql())
                    .isEqualTo(cases[i].columns() + " _loaded_at _load_id");
            assertThat(sandbox.rows("select 1 from gold.m" + i))
                    .as(cases[i].sql())
                    .hasSize(cases[i].rows());
        }
    }

    @Test
    void aStarBringsNoStamps() {
        verify(
                new Case("select * from bronze.a union select * from bronze.b", "id name", 2),
                new Case("(select * from bronze.a) except (select b.* from bronze.b)", "id name", 0),
                new Case(
                        "select distinct * from (select * from bronze.a union all select * from dev.b2) u",
                        "id name",
                        2),
                new Case(
                        "with x as (select * from bronze.a) select * from x intersect select * from bronze.b",
                        "id name",
                        2),
                new Case(
                        "select bronze.a.*, c.city from (bronze.a join bronze.c c on c.id = bronze.a.id)",
                        "id name city",
                        1),
                new Case("select * from bronze.a union select 1, 'x'", "id name", 2),
                new Case("select * from silver.v", "id name", 2),
                new Case("select count(*) * 2 as n from bronze.a", "n", 1));
        assertThat(sandbox.rows("select * from silver.v order by id")).containsExactly("1|x", "2|y");
    }

    @Test
    void aStampThatIsNamedServesOnlyItsPurpose() {
        String recent = " where _loaded_at > '2000-01-01'";
        verify(
                new Case("select * from bronze.a" + recent + " union select * from bronze.b" + recent, "id name", 2),
                new Case(
                        "with x as (select * from bronze.a), y as (select b.* from bronze.b) select * from x" + recent
                                + " union select y.* from y" + recent,
                        "id name",
                        2),
                new Case(
                        "with x as (select * from bronze.a) select *, _load_id as came_in from x",
                        "id name came_in",
                        2),
                new Case(
                        "with x as (select * from bronze.a) select * from x where id in (select id from x where _load_id > 0)"
                                + " union select * from bronze.b",
                        "id name",
                        2),
                new Case(
                        "select u.*, c._loaded_at as seen from (select * from bronze.a union select * from bronze.b) u"
                                + " join bronze.c c on c.id = u.id",
                        "id name seen",
                        1),
                new Case(
                        "/*--- columns: {came_at: {from: _loaded_at}} ---*/ select * from bronze.a",
                        "id name came_at",
                        2),
                new Case(
                        "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: _load_id}\n---*/ select * from bronze.b"
                                + recent,
                        "id name",
                        2),
                new Case(
                        "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: _load_id}\n---*/ select *, _load_id from bronze.a",
                        "id name",
                        2));
    }

    @Test
    void duckDbsOwnWaysToReadAllColumnsBringNoStamps() {
        engine.assume(Feature.DUCKDB_SQL);
        sandbox.project(
                "routines/r.sql", "create or replace macro above(n) as table select * from bronze.b where id > n");
        verify(
                new Case("select * from bronze.a join bronze.c using (id)", "id name city", 1),
                new Case("select id, city from bronze.a natural join bronze.c", "id city", 1),
                new Case("select * from bronze.a natural join bronze.c where a._load_id > 0", "id name city", 1),
                new Case("from bronze.a union from bronze.b", "id name", 2),
                new Case("from bronze.a where _load_id > 0 union from o: bronze.b select o.*", "id name", 2),
                new Case("select columns(*) from bronze.a union select columns('.*') from bronze.b", "id name", 2),
                new Case("pivot (from bronze.a union all from bronze.b) on name using count(*)", "id x y", 2),
                new Case("unpivot bronze.c on columns(* exclude id) into name k value v", "id k v", 1),
                new Case("select * from above(0) union by name select * from bronze.a", "id name", 2),
                new Case("select to_json(a) as j from bronze.a union select to_json(b) from bronze.b b", "j", 2),
                new Case("select * exclude (_load_id, _loaded_at) from bronze.a union from bronze.b", "id name", 2),
                new Case(
                        "select * exclude name from bronze.a where _load_id > 0 union select id from bronze.b",
                        "id",
                        2),
                new Case(
                        "select * exclude (name) from bronze.a where rowid >= 0 union select id from bronze.b",
                        "id",
                        2),
                new Case(
                        "/*---\nkey: [id]\nlatest_by: _loaded_at\n---*/ select * from bronze.a join bronze.c using (id)"
                                + " where c._loaded_at is not null",
                        "id name city",
                        1));
    }

    @Test
    void sqlServersHintsStayWithTheirTable() {
        engine.assume(Feature.T_SQL);
        verify(new Case(
                "select top (5) * from bronze.a x with (nolock) union select distinct * from bronze.b with (nolock)",
                "id name",
                2));
    }

    @Test
    void aReloadedInputMakesNoNewVersions() {
        sandbox.project("gold/d.sql", """
                        /*---
                        write: merge
                        key: [id]
                        surrogate_key: k
                        scd: 2
                        ---*/
                        with j as (select a.*, c.city from bronze.a a join bronze.c c on c.id = a.id) select * from j""").load();
        sandbox.load();

        assertThat(sandbox.rows("select id from gold.d where k > 0")).containsExactly("1");
    }

    @Test
    void anErrorKeepsItsLine() {
        sandbox.project("gold/m.sql", "select bronze\n.b.*\nfrom bronze\n.b\nunion\nselect id, misspelt from bronze.a");

        assertThat(sandbox.failure("gold.m")).contains(sql("gold/m.sql:6", "gold/m.sql"), "misspelt");
    }

    @Test
    void aTargetTakesItsQualifiedColumnsAlong() {
        verify(
                new Case("select bronze.b.id, b.name, b2.id as same from bronze.b", "id name same", 2),
                new Case("select b.* from bronze.b", "id name", 2),
                new Case("select bronze.b.name from dev.b2", "name", 2),
                new Case(
                        "select b.city from bronze.c b where exists (select 1 from bronze.b where b.id = 2)",
                        "city",
                        1),
                new Case(
                        "select b.city from bronze.c b where exists (select 1 from bronze.b x where b.id = 2)",
                        "city",
                        0),
                new Case("with b as (select city from bronze.c) select b.city from b, bronze.b x", "city", 2),
                new Case("select b.name, b2.city from bronze.b join bronze.c b2 on b2.id = b.id", "name city", 1));
    }

    @Test
    void aFunctionMayHaveATargetsName() {
        sandbox.project(
                "silver/t.sql",
                "/*--- target: " + sql("main", "dbo", "public") + ".upper ---*/ select name from bronze.a");

        verify(new Case("select upper(t.name) as name from silver.t", "name", 2));
    }

    @Test
    void aScriptsStatementsNameColumnsByEitherName() {
        sandbox.project("gold/s.sql", """
                        /*--- write: script ---*/
                        update bronze.b set name = 'z' where b.id = 1;
                        delete from bronze.b where bronze.b.id = 2;""").load("gold.s");

        assertThat(sandbox.rows("select id, name from dev.b2")).containsExactly("1|z");
    }
}
