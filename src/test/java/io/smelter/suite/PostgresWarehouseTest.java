package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to a warehouse on PostgreSQL. */
class PostgresWarehouseTest {
    private Sandbox sandbox;

    @BeforeEach
    void openSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(TestEngine.POSTGRES, folder);
    }

    @AfterEach
    void closeSandbox() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    private Run rebuild(String table) {
        return sandbox.load(RunRequest.EVERYTHING
                .only(List.of(table))
                .with()
                .rebuild(List.of(table))
                .build());
    }

    @Test
    void namesFoldAsInSqlAndThoseThatNeedQuotesStay() {
        sandbox.data("o.csv", "OrderId,Order Date,GRÖSSE\n1,2026-01-02,L\n")
                .project(
                        "bronze/Orders.yaml",
                        "source: {file: o.csv}\nwrite: merge\nkey: [ORDERID]\ncolumns: {GRÖSSE: {scd: 3}}")
                .project(
                        "silver/Recent.sql",
                        "/*---\ntarget: Mart.Recent\nchecks: [{references: {table: bronze.Orders, match: {OrderId: OrderId}}}]\n---*/ select O.* from Bronze.Orders O")
                .project(
                        "gold/sizes.sql",
                        "select Recent.OrderId, \"Order Date\", GRÖSSE as \"Size\" from silver.Recent")
                .load();
        sandbox.data("o.csv", "ORDERID,order date,GRÖSSE\n1,2026-01-03,M\n").load();

        assertThat(sandbox.value("select orderid, \"Order Date\", \"Size\" from gold.sizes"))
                .isEqualTo("1|2026-01-03|M");
        assertThat(sandbox.value("select previous_GRÖSSE from mart.recent")).isEqualTo("L");
    }

    @Test
    void aNameThatTheServerWouldCutIsRefused() {
        sandbox.project(
                "gold/t.sql",
                "/*---\nwrite: merge\nkey: [id]\ncolumns: {%1$s: {scd: 3}}\n---*/ select 1 as id, 2 as %1$s"
                        .formatted("ä".repeat(30)));

        assertThat(sandbox.failure()).contains("previous_ää", "63 bytes");
    }

    @Test
    void anExistingTableKeepsItsCapitalsItsIdentityAndItsOwnTypes() {
        sandbox.execute("""
        create schema "Sales"; create type "Sales"."Mood" as enum ('glad', 'sad');
        create table "Sales"."Customers" ("CustomerKey" int generated always as identity primary key, "Code" varchar(9),
            "Mood" "Sales"."Mood", "Tags" text[], "Doc" jsonb)""")
                .data("c.csv", "code,mood,tags,doc\na,glad,\"{x,y}\",\"{\"\"n\"\": 1}\"\n")
                .project(
                        "gold/customers.yaml",
                        "source: {file: c.csv}\ntarget: sales.customers\nwrite: merge\nkey: [code]\nsurrogate_key: customerkey")
                .project(
                        "gold/visits.sql",
                        "/*---\nlookups: {customer: {table: gold.customers, match: {code: code}}}\n---*/ select \"Code\" as code from gold.customers where \"CustomerKey\" > 0")
                .load();
        Run again = sandbox.data("c.csv", "code,mood,tags,doc\na,glad,\"{x,y}\",\"{\"\"n\"\":1}\"\nb,sad,,\n")
                .load();

        assertThat(again.step("gold.customers").orElseThrow().rows().unchanged())
                .isEqualTo(1);
        assertThat(sandbox.rows(
                        "select \"CustomerKey\", \"Code\", \"Mood\", \"Tags\" from \"Sales\".\"Customers\" order by 1"))
                .containsExactly("-2|null|null|null", "-1|null|null|null", "1|a|glad|{x,y}", "2|b|sad|null");
        assertThat(sandbox.rows("select code, customer from gold.visits order by 1"))
                .containsExactly("a|1", "b|2");
    }

    @Test
    void aNulRejectsItsRowAndEveryOtherCharacterArrives() {
        sandbox.data(
                        "t.jsonl",
                        "{\"n\": 1, \"s\": \"a\\u0000b\"}\n{\"n\": 2, \"s\": \"\\\\.\"}\n{\"n\": 3, \"s\": \"\"}\n{\"n\": 4, \"s\": \"\\\"x\\\",\\r\\n\\\\N\"}\n{\"n\": 5}\n")
                .project("bronze/t.yaml", "source: {file: t.jsonl}\nmax_rejects: 1")
                .load();

        assertThat(sandbox.rows("select n, s from bronze.t order by n"))
                .containsExactly("2|\\.", "3|", "4|\"x\",\r\n\\N", "5|null");
        assertThat(sandbox.value("select value, reason from etl.rejects")).startsWith("a␀b|has a NUL");
    }

    @Test
    void aNumberThatDoesNotFitIsRejectedWithoutEndingTheTransaction() {
        sandbox.project("gold/t.sql", """
        /*---
        columns: {amount: "decimal(6,2)", n: int, ratio: real}
        max_rejects: 100%
        ---*/
        select * from (values (1, 1.50, 7::float8, 0.5::float8), (2, 1.005, 1, 1), (3, 1e9, 1, 1), (4, 'NaN', 1, 1),
            (5, 1, 3e9, 1), (6, 1, 'Infinity', 1), (7, 1, 1, 1e300), (8, 1, 1, 0.1), (9, 9999.995, 1, 1)) v (id, amount, n, ratio)""").load();

        assertThat(sandbox.value("select id, amount, n, ratio from gold.t")).isEqualTo("1|1.50|7|0.5");
        assertThat(sandbox.value("select count(*) from etl.rejects")).isEqualTo("8");
    }

    @Test
    void aNullNeverWinsByLatestBy() {
        sandbox.data("t.csv", "id,version,v\n1,,none\n1,2,second\n1,1,first\n")
                .project(
                        "bronze/t.yaml",
                        "source: {file: t.csv}\nkey: [id]\nlatest_by: version\ncolumns: {version: int}")
                .load();

        assertThat(sandbox.value("select v from bronze.t")).isEqualTo("second");
    }

    @Test
    void viewsGrantsAndPoliciesSurviveNewColumnsWiderTypesAndARebuild() {
        String reader = sandbox.options().warehouse().database() + "_reader";
        sandbox.project("gold/t.sql", "select 1 as id, 'a' as name").load();
        sandbox.execute("""
        create role %1$s; create view public.v with (security_barrier) as select id, name from gold.t;
        create materialized view public.m as select max(id) as highest from public.v;
        create index by_name on gold.t (name); comment on view public.v is 'For reports';
        alter table gold.t enable row level security; create policy some_rows on gold.t to %1$s using (id > 0);
        grant select on public.v to %1$s; grant select (id) on gold.t to %1$s""".formatted(reader));
        String kept = """
        select (select highest from public.m), (select name from public.v order by id desc limit 1), has_table_privilege('%1$s', 'public.v', 'select'),
            has_column_privilege('%1$s', 'gold.t', 'id', 'select'), has_table_privilege('%1$s', 'gold.t', 'select'),
            obj_description('public.v'::regclass), (select count(*) from pg_policies), to_regclass('gold.by_name') is not null,
            (select relrowsecurity from pg_class where oid = 'gold.t'::regclass)""".formatted(reader);

        sandbox.project("gold/t.sql", "select 0 as first, 2 as id, 'b' as name").load();
        assertThat(sandbox.value(kept)).isEqualTo("2|b|true|true|false|For reports|1|true|true");
        sandbox.project(
                        "gold/t.sql",
                        "/*---\nwrite: merge\nkey: [first]\n---*/ select cast(1 as bigint) as first, 3 as id, 'c' as name")
                .load();
        assertThat(sandbox.value(kept)).isEqualTo("3|c|true|true|false|For reports|1|true|true");
        rebuild("gold.t");
        assertThat(sandbox.value(kept)).isEqualTo("3|c|true|true|false|For reports|1|true|true");
    }

    @Test
    void aTableIsRebuiltInOneGroupWithItsView() {
        sandbox.project("smelter.yaml", "groups: {both: [silver.t, silver.v]}")
                .project("silver/t.sql", "select 1 as id")
                .project("silver/v.sql", "/*---\nwrite: view\n---*/ select * from silver.t")
                .load();
        sandbox.project("silver/t.sql", "select 2 as id");
        rebuild("silver.t");

        assertThat(sandbox.value("select id from silver.v")).isEqualTo("2");
    }

    @Test
    void aUsersViewOfAColumnThatGoesFailsTheLoadAndSmeltersOwnFollows() {
        sandbox.project("silver/t.sql", "select 1 as id, 'a' as name")
                .project("gold/own.sql", "/*---\nwrite: view\n---*/ select * from silver.t")
                .load();
        sandbox.execute(
                "create view public.names as select name from silver.t",
                "create view public.ids as select id from gold.own");

        assertThat(sandbox.project("silver/t.sql", "select 2 as id").failure())
                .contains("\"public\".\"names\"", "Change or drop the view");
        assertThat(sandbox.value("select name from public.names")).isEqualTo("a");
        sandbox.execute("drop view public.names").load("silver.t");
        assertThatThrownBy(() -> sandbox.rows("select * from gold.own")).hasMessageContaining("load the view again");
        sandbox.load();
        assertThat(sandbox.value("select id from public.ids")).isEqualTo("2");
    }

    @ParameterizedTest
    @CsvSource({"replace, n", "recreate, n", "replace, 'n, 0 as added'", "recreate, 'n, 0 as added'"})
    void aReaderWhoseSnapshotIsOlderThanTheLoadNeverSeesTheTableEmpty(String write, String columns) {
        String model = "/*---\nwrite: " + write + "\n---*/ select %s from generate_series(1, 600) n";
        sandbox.project("gold/t.sql", model.formatted("n")).load();
        try (Session reader = sandbox.observer().privateSession().begin()) {
            reader.execute("set transaction isolation level repeatable read; select 1");
            sandbox.project("gold/t.sql", model.formatted(columns)).load();
            assertThat(reader.number("select count(*) from gold.t")).isEqualTo(600);
        }
        assertThat(sandbox.value("select count(*) from pg_stats where tablename = 't' and attname = 'n'"))
                .isEqualTo("1");
    }

    @Test
    void aScriptMayHaveSemicolonsInBodiesAndASyntaxErrorStopsAllOfIt() {
        String script = """
        /*---
        write: script
        ---*/
        create table if not exists public.log (n int);
        create or replace procedure public.add(n int) begin atomic
            insert into public.log values (case when n > 0 then n end); insert into public.log values (n + 1);
        end;
        do $body$ begin call public.add(1); raise notice 'added; twice'; end $body$;
        vacuum public.log;
        """;
        Run run = sandbox.project("gold/post.sql", script).load();
        assertThat(run.steps().get(0).messages()).contains("added; twice");

        assertThat(sandbox.project("gold/post.sql", script + "selec 1;").failure())
                .contains("gold/post.sql:10", "syntax error");
        assertThat(sandbox.rows("select n from public.log order by n")).containsExactly("1", "2");
    }
}
