package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine;
import io.smelter.testing.TestServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** SQL Server's tables, queries and procedures as sources. */
class SqlServerSourceTest extends EngineSuite {
    private static final String MERGE = "write: merge\nkey: [id]\nextract: {cursor: seen, lookback: 0}\n";

    private SourceDatabase erp;

    @BeforeEach
    void createDatabase() {
        assumeTrue(
                System.getenv(TestEngine.URL_VARIABLE) != null,
                "Set " + TestEngine.URL_VARIABLE + " to read from SQL Server");
        erp = new SourceDatabase(TestServer.createDatabase());
        sandbox.project("smelter.yaml", erp.settings() + "params: {skip: {type: int, default: 9}}");
    }

    @AfterEach
    void dropDatabase() {
        if (erp != null) {
            TestServer.dropDatabase(erp.url());
        }
    }

    private void define(String table, String source, String rest) {
        sandbox.project("bronze/" + table + ".yaml", "source: {connection: erp, " + source + "}\n" + rest);
    }

    @Test
    void typesAreKeptAndADatetimeEqualsItsWatermark() {
        erp.execute(
                """
                create table dbo.[Order Lines] (id int, seen datetime, a tinyint, b money, c bit, d nvarchar(2), e uniqueidentifier,
                  f datetimeoffset, g varbinary(max), h date, i time, j decimal(38,10), k smalldatetime)""",
                """
                insert into dbo.[Order Lines] values (1, '2020-01-01T10:00:00.007', 255, 922337203685477.5807, 1, N'😀', '3f5ae95e-b87d-4aed-95b4-c3797afcb74f',
                  '2026-01-01T00:30:00.123456+00:00', 0x00FF, '0001-01-01', '23:59:59.123456', 0.0000000001, '2020-01-01T10:01:00')""",
                "create procedure dbo.since @from datetime2 as select id, seen from dbo.[Order Lines] where seen > @from");
        define("t", "table: 'dbo.[Order Lines]'", MERGE);
        define(
                "q",
                "query: 'with c as (select id, seen from dbo.[Order Lines] where id <> @skip) select * from c order by id'",
                MERGE);
        define("p", "query: 'exec dbo.since @watermark'", MERGE + "columns: {seen: timestamp}");
        assertThat(sandbox.load().steps()).map(Step::watermark).containsOnly("2020-01-01T10:00:00.007");
        erp.execute(
                "insert into dbo.[Order Lines] (id, seen) values (2, '2020-01-01T10:00:00.007'), (3, '2020-01-01T10:00:00.003')");

        assertThat(sandbox.load().steps()).map(Step::rows).containsOnly(new RowCounts(2, 1, 0, 1, 0, 0, 0, 0, 0));

        assertThat(sandbox.value("select a, b, c, d, e, f, g, h, i, j, k from bronze.t where id = 1")
                        .split("\\|"))
                .containsExactly(
                        "255",
                        "922337203685477.5807",
                        "true",
                        "😀",
                        "3f5ae95e-b87d-4aed-95b4-c3797afcb74f",
                        "2026-01-01T00:30:00.123456Z",
                        "0x00FF",
                        "0001-01-01",
                        "23:59:59.123456",
                        "0.0000000001",
                        "2020-01-01T10:01:00");
    }

    @Test
    void aProcedureThatFailsAfterItsRowsFailsTheLoad() {
        erp.execute(
                "create procedure dbo.partial as begin select 1 as id; raiserror('Half of the rows are missing', 16, 1) end");
        define("p", "query: exec dbo.partial", "");

        assertThat(sandbox.failure()).contains("Half of the rows are missing");
    }

    @Test
    void rarerTypesAreKept() {
        erp.execute(
                "create table dbo.t (a smallmoney, b real, c xml, d ntext, e image, f sql_variant, g char(3), h binary(2))",
                "insert into dbo.t values (-214748.3648, 0.1, '<a/>', N'日本', 0x01, cast(1.5 as decimal(2,1)), 'a', 0x01)");
        define("t", "table: dbo.t", "");
        sandbox.load();
        assertThat(sandbox.value("select a, b, c, d, e, f, g, h from bronze.t"))
                .isEqualTo("-214748.3648|0.1|<a/>|日本|0x01|1.5|a  |0x0100");
    }
}
