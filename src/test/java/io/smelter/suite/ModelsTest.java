package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.ProjectCheck;
import io.smelter.app.TableView;
import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.run.plan.Explanation;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQL models, views, routines and params. */
class ModelsTest extends EngineSuite {

    @BeforeEach
    void orders() {
        sandbox.data("orders.csv", "id,amount,day\n1,10.50,2026-01-01\n2,20.00,2026-01-02\n3,,2026-01-03\n")
                .project(
                        "bronze/orders.yaml",
                        "source: {file: orders.csv}\ncolumns: {id: int, amount: decimal(8,2), day: date}");
    }

    @Test
    void aModelWaitsForTheTablesThatItNamesAndNoOthers() {
        sandbox.project("silver/big.sql", """
                        -- Not silver.later, which is only in this comment.
                        with kept as (select * from BRONZE."Orders" where amount > 15)
                        select id, 'gold.total' as label from kept order by id;
                        """)
                .project("silver/later.sql", "/*---\ndepends_on: [gold.total]\n---*/ select 1 as one")
                .project("gold/total.sql", "select count(*) as n from silver.big");

        Explanation plan = sandbox.smelter().runs().plan(RunRequest.EVERYTHING);
        sandbox.load();

        assertThat(plan.steps())
                .map(step -> step.table() + step.after())
                .containsExactly(
                        "bronze.orders[]",
                        "silver.big[bronze.orders]",
                        "gold.total[silver.big]",
                        "silver.later[gold.total]");
        assertThat(sandbox.rows("select id, label from silver.big")).containsExactly("2|gold.total");
    }

    @Test
    void theEnginesOwnVariantTakesThePlaceOfTheModelAndKeepsItsHeader() {
        sandbox.project(
                        "silver/v.sql",
                        "/*---\nchecks: [{rows: {max: 0}, severity: warn}]\n---*/ select 'general' as word")
                .project("silver/v.duckdb.sql", "select 'duckdb' as word")
                .project("silver/v.postgres.sql", "select $$postgres$$ as word")
                .project("silver/v.sqlserver.sql", "select [word] = 'sqlserver'");

        Run run = sandbox.load("silver.v");

        assertThat(sandbox.value("select word from silver.v")).isEqualTo(sql("duckdb", "sqlserver", "postgres"));
        assertThat(step(run, "silver.v").failedChecks()).hasSize(1);
    }

    @Test
    void paramsAreValuesAndNeverSql() {
        String hostile = "x'); drop table bronze.orders; -- да \\ @since";
        sandbox.variable("LEAST", "2")
                .project("smelter.yaml", """
                        params:
                          since: {type: date, default: today}
                          least: {type: int, default: "${LEAST:1}"}
                          note: text
                        """)
                .project(
                        "silver/recent.sql",
                        "select id, @note as note, '@least' as untouched from bronze.orders where day >= @since and id >= @least");

        Run run = sandbox.load(RunRequest.EVERYTHING.withParams(Map.of("SINCE", "2026-01-01", "note", hostile)));

        assertThat(sandbox.rows("select id, note, untouched from silver.recent order by id"))
                .containsExactly("2|" + hostile + "|@least", "3|" + hostile + "|@least");
        assertThat(run.request().params()).containsEntry("since", "2026-01-01").containsEntry("least", "2");
        assertThatThrownBy(() -> sandbox.run()).hasMessageContaining("needs the param note");
        assertThatThrownBy(() -> sandbox.run(RunRequest.EVERYTHING.withParams(Map.of("least", "1; drop"))))
                .hasMessageContaining("'1; drop' is not a valid int");
        assertThatThrownBy(() -> sandbox.run(RunRequest.EVERYTHING.withParams(Map.of("sinse", "x"))))
                .hasMessageContaining("Did you mean 'since'?");
    }

    @Test
    void aViewFollowsItsTableAndCanBecomeATableAndBack() {
        String select = "with o as (select * from bronze.orders) select id from o";
        sandbox.project("silver/v.sql", "/*--- write: view ---*/ " + select).load();
        sandbox.data("orders.csv", "id,amount,day\n7,1,2026-01-01\n").load("bronze");
        assertThat(sandbox.rows("select * from silver.v")).containsExactly("7");

        sandbox.project("silver/v.sql", select).load("silver");
        assertThat(sandbox.value("select count(_load_id) from silver.v")).isEqualTo("1");

        sandbox.project("silver/v.sql", "/*--- write: view ---*/ " + select).load("silver");
        assertThat(sandbox.rows("select * from silver.v")).containsExactly("7");
    }

    @Test
    void aReplacedModelTakesItsQuerysNewShape() {
        sandbox.project("silver/m.sql", "select id, amount, day as changing from bronze.orders")
                .load();
        sandbox.project(
                        "silver/m.sql",
                        "select cast(id as bigint) as id, id * 2 as changing, 'new' as added from bronze.orders")
                .load("silver");

        assertThat(sandbox.smelter().tables().get("silver.m").columns())
                .map(TableView.TypedColumn::name)
                .containsExactlyInAnyOrder("id", "changing", "added", "_loaded_at", "_load_id");
        assertThat(sandbox.value("select sum(changing), min(added) from silver.m"))
                .isEqualTo("12|new");
    }

    @Test
    void aReplacedModelTakesItsQuerysColumnOrderAndWarnsWhenItRunsEmpty() {
        sandbox.project("silver/m.sql", "select 200 as amount, 2 as quantity").load("silver");
        sandbox.project("silver/m.sql", "select 2 as quantity, 200 as amount").load("silver");
        assertThat(sandbox.value("select * from silver.m")).startsWith("2|200|");

        Run run = sandbox.project("silver/m.sql", "select 2 as quantity, 200 as amount where 1 = 0")
                .load("silver");

        assertThat(step(run, "silver.m").warnings()).singleElement().asString().contains("now gives none");
    }

    @Test
    void aPivotsRowsAreCountedAndAQueryCheckNeedNotNameItsColumns() {
        sandbox.project(
                "silver/m.sql",
                "/*---\nchecks: [{query: 'select count(*), count(*) from silver.m having count(*) <> 3'}]\n---*/ "
                        + sql(
                                "pivot (select id, day, amount from bronze.orders) on day using sum(amount)",
                                "select id from bronze.orders",
                                "select id from bronze.orders"));

        assertThat(step(sandbox.load(), "silver.m").rows().inserted()).isEqualTo(3);
    }

    @Test
    void declaredTypesAreAsStrictOnAModelAsOnAFile() {
        sandbox.project("silver/m.sql", """
                /*---
                columns: {amount: int, code: text(1), compact: {type: date, format: yyyyMMdd}}
                max_rejects: 2
                ---*/
                select id, amount, case when id = 3 then 'ab' else 'a' end as code, 20260100 + id as compact from bronze.orders
                """);

        sandbox.load();

        assertThat(sandbox.rows("select id, amount, code, compact from silver.m"))
                .containsExactly("2|20|a|2026-01-02");
        assertThat(sandbox.rows("select column_name, value from etl.rejects"))
                .containsExactlyInAnyOrder("amount|10.50", "code|ab");
    }

    @Test
    void aRoutineIsAppliedBeforeTheRunAndAgainOnlyWhenItChanges() {
        Function<Integer, String> times = factor -> sql(
                        "create or replace macro silver.scaled(n) as n * %d;",
                        "drop function if exists silver.scaled\nGO\ncreate function silver.scaled(@n int) returns int as begin return @n * %d end",
                        "create or replace function silver.scaled(n int) returns int return n * %d")
                .formatted(factor);
        sandbox.project(
                        "routines/1_log.sql",
                        "create table silver.applied (n int)\ngo\ninsert into silver.applied values (1)")
                .project("routines/2_scaled.sql", times.apply(2))
                .project("silver/m.sql", "select sum(silver.scaled(id)) as total from bronze.orders")
                .load();
        assertThat(sandbox.value("select total from silver.m")).isEqualTo("12");

        sandbox.project("routines/2_scaled.sql", times.apply(10)).load();

        assertThat(sandbox.value("select total from silver.m")).isEqualTo("60");
        assertThat(sandbox.value("select count(*) from silver.applied")).isEqualTo("1");
    }

    @Test
    void aBrokenRoutineFailsTheRunWithItsFileAndLine() {
        sandbox.project("routines/broken.sql", "select 1\nGO\n\nselect from from");

        assertThat(sandbox.failure()).contains("routines/broken.sql:4: ");
    }

    @Test
    void brokenSqlAndUnknownTablesNameTheFileAndLineAndKeepTheRows() {
        sandbox.project("silver/m.sql", "select id from bronze.orders").load();

        sandbox.project("silver/m.sql", "/*---\nkey: [id]\n---*/\nselect id\nfrom bronze.ordrs");
        assertThat(sandbox.failure("silver.m"))
                .contains("silver/m.sql:5: Unknown table 'bronze.ordrs'. Did you mean 'bronze.orders'?");

        sandbox.project("silver/m.sql", "\n\nselect id from bronze.orders where where");
        assertThat(sandbox.failure("silver.m")).contains("silver/m.sql:3: ").containsIgnoringCase("syntax");

        sandbox.project("silver/m.sql", "select nope from bronze.orders");
        assertThat(sandbox.failure("silver.m")).contains("silver/m.sql:1: ", "nope");
        assertThat(sandbox.value("select count(*) from silver.m")).isEqualTo("3");
    }

    @Test
    void aModelRunBeforeItsUpstreamSaysSo() {
        sandbox.project("silver/m.sql", "select id from bronze.orders");

        assertThat(sandbox.failure("silver.m")).contains("bronze.orders has not been loaded yet");
    }

    @Test
    void aTargetPutsTheTableElsewhereAndBothNamesLeadToIt() {
        sandbox.project("silver/titles.sql", "/*--- target: mart.DimTitles ---*/ select id from bronze.orders")
                .project("gold/by_name.sql", "select count(*) as n from silver.titles")
                .project("gold/by_target.sql", "select count(*) as n from mart.DimTitles")
                .load(RunRequest.EVERYTHING
                        .with()
                        .select(List.of("gold"))
                        .upstream(true)
                        .build());

        assertThat(sandbox.value("select a.n + b.n from gold.by_name a, gold.by_target b"))
                .isEqualTo("6");
    }

    @Test
    void checkListsEveryProblemAndChangesNothing() {
        sandbox.project("bronze/absent.yaml", "source: {file: absent.csv}")
                .project("silver/bad.sql", "select nope from bronze.orders")
                .project("silver/good.sql", "/*---\nwhere: amont > 0\n---*/ select id, amount from bronze.orders")
                .project("silver/checked.sql", "/*---\nchecks:\n  - unique: [di]\n---*/ select id from bronze.orders")
                .project("gold/above.sql", "select * from silver.bad")
                .project("staging/lost.sql", "select 1 as one")
                .execute("create table bystander (n int)")
                .stop();

        ProjectCheck.Report report = ProjectCheck.run(sandbox.options());

        assertThat(report.problems())
                .map(problem -> problem.place().toString())
                .containsExactlyInAnyOrder(
                        "bronze/absent.yaml:1", "silver/bad.sql:1", "silver/good.sql:2", "silver/checked.sql:3");
        assertThat(report.notes())
                .anyMatch(note -> note.contains("gold.above was not tried"))
                .anyMatch(note -> note.startsWith("staging/"));
        assertThat(
                        sandbox.rows(
                                "select table_name from information_schema.tables where table_schema not in ('pg_catalog', 'information_schema')"))
                .containsExactly("bystander");
    }

    @Test
    void deletingADefinitionKeepsItsTableAndCheckSaysSo() {
        sandbox.project("silver/m.sql", "select id from bronze.orders").load();
        sandbox.delete("project/silver/m.sql").load();
        sandbox.stop();

        assertThat(ProjectCheck.run(sandbox.options()).notes())
                .singleElement()
                .asString()
                .startsWith("silver.m was loaded by Smelter");
        assertThat(sandbox.value("select count(*) from silver.m")).isEqualTo("3");
    }

    @Test
    void aValueThatAModelCannotConvertIsBlamedOnItsLine() {
        engine.assume(Feature.LINES_OF_VALUE_ERRORS);
        String select = "select id,\n  day,\n  cast('n' || id as int) as n\nfrom bronze.orders";
        sandbox.load();

        sandbox.project("silver/direct.sql", "-- Two lines\n-- of comment.\n" + select)
                .project(
                        "silver/screened.sql",
                        "/*---\nwrite: merge\nkey: [id]\nwhere: |\n  id > 0\n  and id < 9\ncolumns: {day: {type: text, trim: true}}\n---*/\n"
                                + select)
                .project("silver/v.sql", "/*---\nwrite: view\n---*/\n" + select)
                .project("gold/above.sql", "select id," + "\n".repeat(300) + "n from silver.v")
                .load("silver.v");

        assertThat(sandbox.failure("silver.direct")).contains("silver/direct.sql:5: Conversion Error");
        assertThat(sandbox.failure("silver.screened")).contains("silver/screened.sql:11: Conversion Error");
        assertThat(sandbox.failure("gold.above")).contains("gold/above.sql: Conversion Error");
    }

    @Test
    void aModelDependsOnWhatItsOwnMacroReadsAndNotOnTheRestOfThatFile() {
        engine.assume(Feature.DUCKDB_SQL);
        sandbox.project("silver/m.sql", "select twice(id) as n from bronze.orders")
                .project("gold/total.sql", "select sum(n) as n from silver.m")
                .project("routines/macros.sql", "create or replace macro twice(x) as 2 * x;")
                .load();

        sandbox.project(
                        "routines/macros.sql",
                        "create or replace macro twice(x) as 2 * x;\ncreate or replace macro total() as table from gold.total;")
                .load();

        assertThat(sandbox.value("select n from total()")).isEqualTo("12");
    }
}
