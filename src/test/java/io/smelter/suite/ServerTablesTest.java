package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.control.history.RowCounts;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.TestLogin;
import io.smelter.testing.TestServer;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only SQL Server's tables have: code pages, indexes, trusted keys and grants. */
class ServerTablesTest extends ServerSuite {
    @BeforeEach
    void needsTransactSql() {
        engine.assume(Feature.T_SQL);
    }

    private void loadInto(String columnType, String values) {
        sandbox.execute("create table dbo.Narrow (v " + columnType + ")")
                .data("v.csv", "v\n" + values)
                .project("gold/narrow.yaml", "source: {file: v.csv}\ntarget: dbo.Narrow\nmax_rejects: 9")
                .load();
    }

    private void assertKeptAndRejected(String kept, String... rejectedLines) {
        assertThat(sandbox.rows("select v from dbo.Narrow")).containsExactly(kept);
        assertThat(sandbox.rows("select line from etl.rejects order by line")).containsExactly(rejectedLines);
    }

    @Test
    void aVarcharRefusesWhatItWouldCut() {
        loadInto("varchar(3) collate Latin1_General_CI_AS", "abé\nabcd\n\"abc \"\n");

        assertKeptAndRejected("abé", "3", "4");
    }

    @Test
    void aVarcharRefusesWhatItsOwnCodePageLacks() {
        assumeRealServerFor("code pages");
        loadInto("varchar(3) collate Cyrillic_General_CI_AS", "да\né\n日\n");

        assertKeptAndRejected("да", "3", "4");
    }

    @Test
    void aUtf8VarcharCountsBytes() {
        assumeRealServerFor("code pages");
        loadInto("varchar(3) collate Latin1_General_100_CI_AS_SC_UTF8", "日\n日本\n");

        assertKeptAndRejected("日", "3");
    }

    @Test
    void aVarbinaryRefusesToDropEvenAZero() {
        assumeRealServerFor("binary values in FOR JSON");
        loadInto("varbinary(1)", "0x01\n0x0200\n");

        assertKeptAndRejected("0x01", "3");
    }

    private void loadWith(String storage) {
        sandbox.data("t.csv", "code,city,n\nA,Bonn,1\na,Graz,2\n")
                .project(
                        "bronze/t.yaml", "source: {file: t.csv}\ncolumns: {code: text, city: text, n: int}\n" + storage)
                .load();
    }

    private List<String> indexedColumns() {
        return sandbox.rows("select c.name from sys.index_columns i join sys.columns c on c.object_id = i.object_id"
                + " and c.column_id = i.column_id where i.object_id = object_id('bronze.t') order by c.name");
    }

    @Test
    void indexesFollowTheDefinitionAndTheUsersOwnStay() {
        loadWith("key: [code]\nindexes: [[city]]");
        assertThat(indexedColumns()).containsExactly("city", "code");

        sandbox.execute("create index mine on bronze.t (_load_id)");
        loadWith("key: [code]\nindexes: [[n]]");

        assertThat(indexedColumns()).containsExactlyInAnyOrder("_load_id", "code", "n");
        assertThat(sandbox.value("select count(*) from bronze.t")).isEqualTo("2");
    }

    @Test
    void aColumnstoreIsMadeAndTakenAway() {
        assumeRealServerFor("columnstore indexes");
        String kinds = "select type_desc from sys.indexes where object_id = object_id('bronze.t') order by index_id";

        loadWith("key: [code]\ncolumnstore: true");
        loadWith("key: [code]\ncolumnstore: true");
        assertThat(sandbox.rows(kinds)).containsExactly("CLUSTERED COLUMNSTORE", "NONCLUSTERED");

        loadWith("key: [code]");
        assertThat(sandbox.rows(kinds)).containsExactly("CLUSTERED");
    }

    @Test
    void foreignKeysComeBackTrustedWithTheirColumnsAndActions() {
        sandbox.execute(
                        "create table dbo.Parent (a int not null, b int not null, primary key (a, b))",
                        "create table dbo.Child (y int, x int, constraint ChildParent foreign key (x, y) references dbo.Parent (a, b) on delete cascade)")
                .project("smelter.yaml", "groups: {family: [gold.parent, gold.child]}")
                .project("gold/parent.sql", "/*---\ntarget: dbo.Parent\n---*/ select 1 as a, 2 as b")
                .project("gold/child.sql", "/*---\ntarget: dbo.Child\n---*/ select a as x, b as y from gold.parent")
                .load();
        sandbox.load();

        assertThat(sandbox.value("select is_not_trusted, is_disabled from sys.foreign_keys"))
                .isEqualTo("false|false");
        assertThat(sandbox.value("select x, y from dbo.Child")).isEqualTo("1|2");
        sandbox.execute("delete from dbo.Parent");
        assertThat(sandbox.rows("select x from dbo.Child")).isEmpty();
    }

    private void loadViewOfEveryColumn() {
        sandbox.execute(
                        "create table dbo.Base (a varchar(5), at datetime2(3), n decimal(6,2))",
                        "insert into dbo.Base (a) values ('x')")
                .project("gold/v.sql", "/*---\nwrite: view\n---*/ select * from dbo.Base")
                .load();
    }

    @Test
    void anUnchangedViewLoadsWhileItIsBeingRead() {
        loadViewOfEveryColumn();
        try (Session reader = sandbox.observer().session().begin()) {
            assertThat(reader.number("select count(*) from gold.v with (holdlock)"))
                    .isOne();

            sandbox.load();
        }
    }

    @Test
    void anUnchangedViewOfComputedColumnsLoadsWhileItIsBeingRead() {
        sandbox.execute("create table dbo.Sales (City nvarchar(9), Amount decimal(18,2))")
                .project("gold/v.sql", """
                        /*---
                        write: view
                        ---*/
                        select City + N'!' as Place, sum(Amount) as Revenue from dbo.Sales group by City
                        """)
                .load();
        try (Session reader = sandbox.observer().session().begin()) {
            assertThat(reader.number("select count(*) from gold.v with (holdlock)"))
                    .isZero();

            sandbox.load();
        }
    }

    @Test
    void aFileReplacesItsTableHoweverItsColumnsAreSpelt() {
        sandbox.project("bronze/t.yaml", "source: {file: t.csv}");
        for (String header : List.of("orderID", "orderID", "OrderId")) {
            sandbox.data("t.csv", header + "\n" + header + "\n").load();

            assertThat(sandbox.rows("select * from bronze.t"))
                    .singleElement()
                    .asString()
                    .startsWith(header + "|");
        }
    }

    @Test
    void aViewFollowsItsTablesColumnsAndItsOwnText() {
        assumeRealServerFor("ALTER VIEW");
        loadViewOfEveryColumn();

        sandbox.execute("alter table dbo.Base add added int").load();
        assertThat(sandbox.value("select a, added from gold.v")).isEqualTo("x|null");

        sandbox.project("gold/v.sql", "/*---\nwrite: view\n---*/ select * from dbo.Base where a = 'y'")
                .load();
        assertThat(sandbox.rows("select a from gold.v")).isEmpty();
    }

    @Test
    void grantsSurviveAChangeOfColumns() {
        sandbox.project("gold/t.sql", "select 1 as n, 2 as gone").load();
        Address reader = closedAfterwards(new TestLogin(sandbox)).address();
        sandbox.execute("grant select on gold.t to tester")
                .project("gold/t.sql", "select cast(5000000000 as bigint) as n, 'x' as added")
                .load();

        try (Warehouse warehouse = Engines.open(reader, new Warehouse.Options(1, List.of(), null, null));
                Session session = warehouse.session()) {
            assertThat(session.number("select n from gold.t")).isEqualTo(5_000_000_000L);
        }
    }

    @Test
    void constraintsSurviveAChangeOfColumns() {
        sandbox.project("gold/t.sql", "select 1 as n, 2 as code, 3 as gone").load();
        sandbox.execute(
                "alter table gold.t add constraint positive check (code > 0)",
                "alter table gold.t add constraint obsolete check (gone > 0)");
        sandbox.project("gold/t.sql", "select 1 as n, 'x' as added, 2 as code").load();
        assertThat(sandbox.rows("select name from sys.check_constraints where parent_object_id = object_id('gold.t')"))
                .containsExactly("positive");
        assertThat(sandbox.project("gold/t.sql", "select 1 as n, 'x' as added, 0 as code")
                        .failure())
                .contains("positive");
    }

    @Test
    void indexesAndDefaultsSurviveAChangeOfColumns() {
        assumeRealServerFor("the names of indexes and defaults in its catalog");
        sandbox.project("gold/t.sql", "select 1 as n, 2 as code, 3 as gone").load();
        sandbox.execute(
                "create unique index mine on gold.t (code desc, n) include (gone, _load_id) where code > 0 with (fillfactor = 80)",
                "alter table gold.t add constraint zero default 0 for code");
        sandbox.project("gold/t.sql", "select cast(5000000000 as bigint) as n, 'x' as added, 2 as code")
                .load();
        assertThat(sandbox.value(
                        "select is_unique, filter_definition, fill_factor from sys.indexes where name = 'mine'"))
                .isEqualTo("true|([code]>(0))|80");
        assertThat(
                        sandbox.value(
                                "select col_name(parent_object_id, parent_column_id) from sys.default_constraints where name = 'zero'"))
                .isEqualTo("code");
    }

    @ParameterizedTest
    @ValueSource(strings = {"replace", "recreate"})
    void viewsAndGrantsFollowAChangeOfColumns(String write) {
        assumeRealServerFor("sp_refreshview, and grants in its catalog");
        String header = "/*---\nwrite: " + write + "\n---*/ ";
        sandbox.project("gold/t.sql", header + "select 1 as a, 2 as b").load();
        sandbox.execute(
                "create view dbo.v as select * from gold.t",
                "create view dbo.w as select * from dbo.v",
                "create role readers",
                "grant select on gold.t to readers",
                "deny select on gold.t (b) to readers");
        sandbox.project("gold/t.sql", header + "select 1 as a, 9 as added, 2 as b")
                .load();
        assertThat(sandbox.value("select a, b, added from dbo.w")).isEqualTo("1|2|9");
        assertThat(
                        sandbox.rows(
                                "select state_desc, col_name(major_id, minor_id) from sys.database_permissions where major_id = object_id('gold.t') order by minor_id"))
                .containsExactly("GRANT|null", "DENY|b");
    }

    @Test
    void aMergeComparesImages() {
        sandbox.execute(
                        "create table dbo.Pictures (id int, picture image)",
                        "insert into dbo.Pictures values (1, 0x01), (2, 0x02)")
                .project(
                        "gold/pictures.sql",
                        "/*---\ntarget: dbo.Pictures\nwrite: merge\nkey: [id]\n---*/ select 1 as id, cast(0x01 as varbinary(max)) as picture union all select 2, cast(0x03 as varbinary(max))");
        RowCounts rows = sandbox.load().steps().get(0).rows();
        assertThat(List.of(rows.unchanged(), rows.updated())).containsExactly(1L, 1L);
    }

    @Test
    void paramsKeepTheirLettersWhateverTheUrlSays() {
        try (Warehouse warehouse = Engines.open(
                        Address.parse(url() + ";sendStringParametersAsUnicode=false", null, null),
                        new Warehouse.Options(1, List.of(), null, null));
                Session session = warehouse.session()) {
            assertThat(session.query("select cast(? as nvarchar(9))", row -> row.getString(1), "日本"))
                    .containsExactly("日本");
        }
    }

    @Test
    void rowsWithTheSameXmlAreNoTie() {
        String row = "select 1 as id, 1 as version, cast(N'<a/>' as xml) as doc";
        assumeRealServerFor("a cast from xml to varbinary");
        sandbox.project("gold/docs.sql", "/*---\nkey: [id]\nlatest_by: version\n---*/ " + row + " union all " + row)
                .load();
        assertThat(sandbox.value("select count(*) from gold.docs")).isEqualTo("1");
    }

    @Test
    void theDatabaseHasTheSettingsThatTheEnvironmentAsksFor() {
        assumeTrue(
                TestServer.COLLATION.isPresent() || TestServer.SNAPSHOT.isPresent(),
                "The environment asks for no settings");
        String ofDatabase = " from sys.databases where name = db_name()";
        TestServer.COLLATION.ifPresent(collation ->
                assertThat(sandbox.value("select collation_name" + ofDatabase)).isEqualToIgnoringCase(collation));
        TestServer.SNAPSHOT.ifPresent(state -> assertThat(
                        sandbox.value("select iif(is_read_committed_snapshot_on = 1, 'on', 'off')" + ofDatabase))
                .isEqualToIgnoringCase(state));
    }
}
