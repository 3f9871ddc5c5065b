package io.smelter.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.restassured.path.json.JsonPath;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the commands print and return, on each engine. */
class CommandsIT extends EngineSuite {

    @BeforeEach
    void writeProject() {
        Shop.in(sandbox);
    }

    private Result smelter(String... arguments) {
        return Launcher.run(sandbox, arguments);
    }

    @Test
    void theExampleLoadsAndCanBeQueried() {
        sandbox.using(Path.of("sql"), Path.of("datasets"));

        Result run = smelter("run");

        assertThat(run.exit()).as(run.err()).isZero();
        assertThat(run.out())
                .containsPattern("gold.fact_sales +succeeded +158 ")
                .contains("Run 1 succeeded in ");
        assertThat(run.err()).contains("gold.fact_sales succeeded").doesNotContainIgnoringCase("quartz");
        assertThat(smelter("sql", "select count(*) as n, sum(sales_amount) as total from gold.fact_sales")
                        .out())
                .isEqualTo("  n   total\n---  ------\n158  123449\n");
    }

    @Test
    void jsonIsAllThatIsPrintedAndShowsTheFlags() {
        Result result = smelter("run", "silver.orders", "--upstream", "--force", "--param", "lowest=2", "--json");

        assertThat(result.exit()).isZero();
        assertThat(result.out()).hasLineCount(1);
        JsonPath run = JsonPath.from(result.out());
        assertThat(run.getString("trigger")).isEqualTo("cli");
        assertThat(run.getBoolean("request.force")).isTrue();
        assertThat(run.getList("steps.table")).containsExactly("bronze.orders", "silver.orders");
        assertThat(run.getList("steps.rows.inserted")).containsExactly(3, 2);
    }

    @Test
    void badDataAndBrokenSqlFailTheirOwnTablesWhichKeepTheirRows() {
        for (String table : List.of("missing", "bad_value", "ragged")) {
            sandbox.project("bronze/" + table + ".yaml", "source: {file: " + table + ".csv}\ncolumns: {a: int, b: int}")
                    .data(table + ".csv", "a,b\n1,2\n");
        }
        sandbox.project("gold/broken.sql", "select 1 as a").load();
        sandbox.delete("data/missing.csv")
                .data("bad_value.csv", "a,b\n1,2\n3,\033[2Jfour\n")
                .data("ragged.csv", "a,b\n1,2\n3,4\n5,6,7\n")
                .project("gold/broken.sql", "select id,\n  no_such_column\nfrom bronze.orders")
                .stop();

        Result run = smelter("run");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out())
                .containsPattern("failed: .*missing.csv.* \\[FILE_NOT_FOUND]")
                .contains("bad_value.csv:3", "\\u001b[2Jfour", "ragged.csv:4", "gold/broken.sql:", "no_such_column")
                .contains("6 tables (2 succeeded, 4 failed).");
        assertThat(run.out() + run.err()).doesNotContain("\033");
        for (String table : List.of("bronze.missing", "bronze.bad_value", "bronze.ragged", "gold.broken")) {
            assertThat(sandbox.rows("select a from " + table)).as(table).containsExactly("1");
        }
    }

    @Test
    void theSummaryShowsAFailedChecksRowsAndWhatWasSkipped() {
        sandbox.project("bronze/orders.yaml", Shop.DEFINITION + "checks: [{expect: id <> 2}]");

        Result run = smelter("run");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.out())
                .contains("(1 of 1 row)")
                .containsPattern("2 +茶 +12345678901234567890.10")
                .containsPattern("silver.orders +skipped");
    }

    @Test
    void csvIsExactAndUtf8WhateverTheLocale() {
        sandbox.variable("LC_ALL", "C")
                .data("orders.csv", Shop.ORDERS + "4,\"a,\"\"b\"\"\nc\",1\n")
                .load();
        sandbox.stop();

        Result csv = smelter("sql", "--csv", "select id, item, amount, '' as blank from bronze.orders order by id");

        assertThat(csv.out()).isEqualTo("""
                id,item,amount,blank
                1,Käse,10.50,""
                2,茶,12345678901234567890.10,""
                3,,0.00,""
                4,"a,""b""
                c",1.00,""
                """);
    }

    @Test
    void aTableLongerThanItsSampleLosesNoRow() {
        List<String> ids =
                IntStream.rangeClosed(1, 2500).mapToObj(String::valueOf).toList();
        sandbox.data("orders.csv", ids.stream().map(id -> id + ",x,1\n").collect(joining("", "id,item,amount\n", "")))
                .load();
        sandbox.stop();

        Result table = smelter("sql", "select id from bronze.orders order by id");

        assertThat(table.out().lines().skip(2).map(String::strip)).containsExactlyElementsOf(ids);
    }

    @Test
    void aQueryThatFailsExitsWithOne() {
        Result result = smelter("sql", "select * from no_such_table");

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).startsWith("The query failed").contains("no_such_table");
    }

    @Test
    void checkPassesAValidProjectAndPlacesAFault() {
        assertThat(smelter("check")).isEqualTo(new Result(0, "No problems in 2 tables.\n", ""));

        sandbox.delete("data/orders.csv");
        Result result = smelter("check");

        assertThat(result.exit()).isEqualTo(2);
        assertThat(result.out()).contains("bronze/orders.yaml", "orders.csv", "1 problem.");
    }

    @Test
    @SuppressWarnings("try")
    void aSignalRollsBackAndCancelsTheRun() throws Exception {
        sandbox.load();
        sandbox.stop();
        Result stopped;
        try (AutoCloseable stall = Shop.stall(sandbox, engine);
                Launcher run = Launcher.start(Launcher.command(sandbox, "run"))) {
            run.awaitLog("bronze.orders succeeded");
            stopped = run.stop();
        }

        assertThat(stopped.exit()).isNotZero();
        assertThat(stopped.err()).contains("rolled back");
        assertThat(sandbox.value("select status from etl.runs where id = 2")).isEqualTo("cancelled");
        assertThat(sandbox.value("select count(*) from silver.orders")).isEqualTo("3");
    }

    @Test
    void sqlIsLoggedOnlyOnRequestByCommandsAndByTheService() {
        String statement = "(?s) DEBUG .*select id, amount from";
        assertThat(smelter("run").err()).doesNotContain("DEBUG");

        sandbox.variable("SMELTER_LOG_SQL", "true");

        assertThat(smelter("run").err()).containsPattern(statement);
        try (Service service = new Service(sandbox)) {
            service.awaitEnd(service.start("/api/runs"));
            assertThat(service.log()).containsPattern(statement);
        }
    }
}
