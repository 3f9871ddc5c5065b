package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A type 2 merge and three lookups on DuckDB, against the SQL that one would write by hand for them. */
class StarBenchmark {
    private static final String SOURCES = """
            create table customers as
            select range::int as id, 'Customer ' || range as name, 'Region ' || range % 50 as region, date '1950-01-01' + (range % 20000)::int as born
            from range(2000000);
            create table versions as select 0 as n;
            create view customers_now as
            select id, name, case when id % 100 = n then region || '+' || n else region end as region, born from customers, versions;
            create table products as select 'P' || range as code, 'Product ' || range as name from range(10000);
            create table sales as
            select range as line, (hash(range) % 2010000)::int as customer_id, 'P' || hash(range, 1) % 10000 as code,
                   date '2020-01-01' + (range % 2000)::int as day, (range % 1000)::decimal(12,2) as amount
            from range(6000000)""";
    private static final String HAND_SETUP = """
            create table dim as select row_number() over () as k, *, timestamp '1900-01-01' as valid_from, timestamp '9999-12-31' as valid_to, true as is_current from customers_now;
            create table dim_products as select row_number() over () as k, * from products;
            create table dim_date as select strftime(range, '%Y%m%d')::int as k, range::date as day from range(date '2020-01-01', date '2027-01-01', interval 1 day)""";
    private static final String HAND_MERGE = """
            begin;
            create or replace temp table changed as
            select s.*, d.k, d.region is distinct from s.region as versioned
            from customers_now s left join dim d on d.id = s.id and d.is_current
            where d.k is null or (d.name, d.region, d.born) is distinct from (s.name, s.region, s.born);
            update dim d set valid_to = now()::timestamp, is_current = false from changed c where d.k = c.k and c.versioned;
            insert into dim
            select (select max(k) from dim) + row_number() over (), id, name, region, born,
                   case when k is null then timestamp '1900-01-01' else now()::timestamp end, timestamp '9999-12-31', true
            from changed where k is null or versioned;
            update dim d set name = c.name, born = c.born from changed c where d.id = c.id and (d.name, d.born) is distinct from (c.name, c.born);
            commit""";
    private static final String HAND_LOOKUPS = """
            create or replace table fact as
            select s.*, coalesce(c.k, -1) as customer_key, coalesce(p.k, -1) as product_key, coalesce(d.k, -1) as date_key
            from sales s
            left join dim c on c.id = s.customer_id and s.day >= c.valid_from and s.day < c.valid_to
            left join dim_products p on p.code = s.code
            left join dim_date d on d.day = s.day""";

    @Test
    void twoMillionMembersAndSixMillionFacts(@TempDir Path folder) throws Exception {
        Stopwatch merges = new Stopwatch();
        Stopwatch lookups = new Stopwatch();
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            Bench.execute(bare, SOURCES + ";" + HAND_SETUP);
            sandbox.execute(SOURCES)
                    .project("smelter.yaml", "params: {n: {type: int, default: 0}}")
                    .project("bronze/next.sql", "/*--- write: script ---*/ update versions set n = @n")
                    .project(
                            "gold/customers.sql",
                            "/*---\nwrite: merge\nkey: id\nsurrogate_key: k\ncolumns: {region: {scd: 2}}\n---*/ select * from customers_now")
                    .project(
                            "gold/products.sql",
                            "/*---\nwrite: merge\nkey: code\nsurrogate_key: k\n---*/ select * from main.products")
                    .project("gold/days.yaml", "source: {calendar: {from: 2020-01-01, to: 2026-12-31}}")
                    .project("gold/fact.sql", """
                            /*---
                            lookups:
                              customer_key: {table: gold.customers, match: {id: customer_id}, as_of: day}
                              product_key: {table: gold.products, match: {code: code}}
                              date_key: {table: gold.days, match: {date: day}}
                            ---*/ select * from sales""")
                    .stop();
            try (Service service = new Service(sandbox)) {
                Bench.load(service, "{}");
                // In each round 1% move, and the 1% of the round before move back.
                for (int round = 1; round <= 5; round++) {
                    Bench.execute(bare, "update versions set n = " + round);
                    Bench.load(service, "{\"select\": [\"bronze\"], \"params\": {\"n\": " + round + "}}");
                    merges.time("hand-written", () -> Bench.execute(bare, HAND_MERGE));
                    merges.time(
                            "request",
                            () -> assertThat(Bench.rows(
                                            Bench.load(service, "{\"select\": [\"gold.customers\"]}"), "updated"))
                                    .isEqualTo(40_000));
                    lookups.time("hand-written", () -> Bench.execute(bare, HAND_LOOKUPS));
                    lookups.time("request", () -> Bench.load(service, "{\"select\": [\"gold.fact\"]}"));
                }
            }
            assertThat(sandbox.value("select count(*) - 2 from gold.customers"))
                    .isEqualTo("" + Bench.number(bare, "select count(*) from dim"));
            assertThat(sandbox.value("select count(*) from gold.fact where customer_key = -1"))
                    .isEqualTo("" + Bench.number(bare, "select count(*) from fact where customer_key = -1"));
        }
        merges.report("A type 2 merge into two million members, 2% changed", "hand-written");
        lookups.report("Three lookups on six million facts", "hand-written");
    }
}
