package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.TestServer;
import io.smelter.warehouse.Address;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Models in T-SQL as people write it. */
class TransactSqlTest extends ServerSuite {
    @BeforeEach
    void needsTransactSql() {
        engine.assume(Feature.T_SQL);
    }

    @BeforeEach
    void orders() {
        sandbox.data(
                        "orders.csv",
                        "id,Unit Price,tags\n1,2.50,\"[\"\"new\"\",\"\"gift\"\"]\"\n2,4.00,[]\n3,1.00,\"[\"\"new\"\"]\"\n")
                .project(
                        "bronze/orders.yaml",
                        "source: {file: orders.csv}\ncolumns: {id: int, Unit Price: 'decimal(6,2)', tags: text}");
    }

    @Test
    void commonTablesAliasesBracketsCommentsOrderAndHints() {
        sandbox.project("silver/dear.sql", """
                        -- Not from bronze.nowhere; order by nothing
                        ;WITH [Priced Orders] (id, price) AS (SELECT id, [Unit Price] FROM [bronze].[orders]),
                        /* a /* nested */ comment, with a ) */
                        dear AS (SELECT * FROM [Priced Orders] WHERE price > 2)
                        SELECT [Order Id] = id, [It's] = N'order by; option (x)', Place = ROW_NUMBER() OVER (ORDER BY price DESC)
                        FROM dear
                        ORDER BY [Order Id] DESC
                        OPTION (MAXDOP 1); -- done
                        GO
                        """)
                .project(
                        "silver/cheapest.sql",
                        "/*---\nkey: [id]\nwhere: id > 0\n---*/\n"
                                + "with o as (select * from bronze.orders) select top (2) id from o order by [Unit Price] option (recompile)")
                .project(
                        "silver/second.sql",
                        "select id from bronze.orders order by id offset 1 rows fetch next 1 rows only")
                .project("silver/united.sql", "select id from bronze.orders with (nolock) union select 9 order by id")
                .project(
                        "gold/seen.sql",
                        "/*---\nwrite: view\n---*/\nwith o as (select id from silver.united) select id from o order by id;")
                .load();

        assertThat(sandbox.rows("select [Order Id], [It's], Place from silver.dear order by 1"))
                .containsExactly("1|order by; option (x)|2", "2|order by; option (x)|1");
        assertThat(sandbox.rows("select id from silver.cheapest order by id")).containsExactly("1", "3");
        assertThat(sandbox.rows("select id from silver.second")).containsExactly("2");
        assertThat(sandbox.rows("select id from gold.seen order by id")).containsExactly("1", "2", "3", "9");
    }

    @Test
    void openJsonAndScalarFunctions() {
        sandbox.project("routines/shout.sql", """
                        drop function if exists dbo.fShout
                        GO
                        create function dbo.fShout (@word nvarchar(20)) returns nvarchar(21) as
                        begin
                            return upper(@word) + N'!'
                        end
                        """)
                .project(
                        "silver/tags.sql",
                        "select o.id, Tag = dbo.fShout(j.[value]) from bronze.orders o cross apply openjson(o.tags) j")
                .load();

        assertThat(sandbox.rows("select id, Tag from silver.tags order by 1, 2"))
                .containsExactly("1|GIFT!", "1|NEW!", "3|NEW!");
    }

    @Test
    void aThreePartNameInThisDatabaseIsADependencyAndOneInAnotherIsLeftAlone() {
        String other = TestServer.createDatabase();
        try {
            String here = sandbox.options().warehouse().database();
            String there = Address.parse(other, null, null).database();
            sandbox.execute(
                            "use " + there,
                            "create schema bronze",
                            "create table bronze.orders (id int)",
                            "insert into bronze.orders values (70)")
                    .project("silver/here.sql", "select n = sum(id) from [" + here + "].bronze.orders")
                    .project("silver/there.sql", "select n = sum(id) from " + there + ".bronze.orders");

            assertThat(withUpstream("silver.there").steps()).map(Step::table).containsExactly("silver.there");
            assertThat(withUpstream("silver.here").steps())
                    .map(Step::table)
                    .containsExactly("bronze.orders", "silver.here");
            assertThat(sandbox.value("select h.n, t.n from silver.here h, silver.there t"))
                    .isEqualTo("6|70");
        } finally {
            sandbox.stop();
            TestServer.dropDatabase(other);
        }
    }

    private Run withUpstream(String table) {
        return sandbox.load(RunRequest.EVERYTHING
                .with()
                .select(List.of(table))
                .upstream(true)
                .build());
    }

    @Test
    void identitiesRowversionsAndOldTypesLandAsPlainValues() {
        sandbox.execute(
                        "create table dbo.Legacy (id int identity(5, 1), version rowversion, note text, wide ntext, price money)",
                        "insert into dbo.Legacy (note, wide, price) values ('old', N'日本', 1.2345)")
                .project("silver/legacy.sql", "/*---\nkey: [id]\nwhere: id > 0\n---*/ select * from dbo.Legacy")
                .load("silver");
        sandbox.load("silver");

        assertThat(sandbox.value("select id, note, wide, price from silver.legacy"))
                .isEqualTo("5|old|日本|1.2345");
        assertThat(sandbox.value("select version from silver.legacy"))
                .isEqualTo(sandbox.value("select cast(version as binary(8)) from dbo.Legacy"));
    }

    @Test
    void xmlStaysXml() {
        sandbox.project("silver/doc.sql", "select doc = cast('<a>1</a>' as xml)")
                .load("silver");

        assertThat(sandbox.value("select cast(doc as nvarchar(max)) from silver.doc"))
                .isEqualTo("<a>1</a>");
    }
}
