package io.smelter.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.sql.Engine;
import io.smelter.sql.Hashes;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.testing.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The T-SQL that Smelter writes, held to snapshots, for builds that have no server to try it on. */
class GeneratedSqlTest {
    private static final TableName TABLE = new TableName("gold", "Dim \"Stores\"");
    private static final String STORED_COLUMNS =
            "name|base|max_length|precision|scale|finest_scale|collation_name|is_nullable|is_identity|by_default";

    private final RecordingServer server = new RecordingServer();
    private final Session session = server.session();
    private final Dialect dialect = session.dialect();
    private final Catalog catalog = session.catalog();

    private Column column(String name, String type) {
        return dialect.column(name, SqlType.parse(type));
    }

    private void heading(String title) {
        server.note("\n-- " + title);
    }

    private void assertMatches(String snapshot) {
        // Temporary tables are numbered through the whole process.
        Snapshot.assertMatches(
                snapshot,
                server.transcript().replaceAll("#smelter_\\d+", "#smelter_N").stripLeading());
    }

    private StoredTable usersTable() {
        server.answer("IsView", "id|view", "41|0")
                .answer(
                        "from sys.columns c",
                        STORED_COLUMNS,
                        "id|int|4|10|0|0||0|1|",
                        "code|varchar|5|0|0|0|Cyrillic_General_CI_AS|0|0|",
                        "note|text|16|0|0|0|Latin1_General_CI_AS|1|0|",
                        "city|nvarchar|40|0|0|0|Latin1_General_CI_AS|1|0|",
                        "price|money|8|19|4|4||1|0|",
                        "seen|datetime|8|23|3|3||1|0|",
                        "coarse|datetime2|8|26|6|7||1|0|",
                        "hash|varbinary|16|0|0|0||1|0|",
                        "doc|xml|-1|0|0|0||1|0|");
        return catalog.table(TABLE).orElseThrow();
    }

    @Test
    void expressions() {
        for (String name :
                List.of("text", "text(20)", "text(4000)", "int", "decimal(12,2)", "double", "timestamptz", "binary")) {
            SqlType type = SqlType.parse(name);
            heading(name + ": its name, equal, differs, as text");
            Stream.of(
                            dialect.typeName(type),
                            dialect.equal("d.v", "s.v", type),
                            dialect.differs("d.v", "s.v", type),
                            dialect.asText("v", type))
                    .forEach(server::note);
        }
        heading("Literals");
        server.note(dialect.text("it's"));
        server.note(dialect.text("C:\\\nnext"));
        server.note(dialect.literal(TypedValue.parse(SqlType.TIMESTAMP, "2026-01-02T03:04:05.1234567")));
        server.note(dialect.literal(TypedValue.parse(SqlType.parse("binary"), "0x00FF")));
        heading("Grouping xml, and a type that has an order");
        Stream.of("xml", "hierarchyid")
                .map(type -> dialect.groupable(new Column("v", SqlType.of(SqlType.Kind.OTHER), type)))
                .forEach(server::note);
        heading("A row as JSON");
        server.note(dialect.jsonObject(Map.of("a.b", "v")));
        assertMatches("expressions.sql");
    }

    @Test
    void fittingIntoAUsersTable() {
        for (Column stored : usersTable().columns()) {
            heading(stored.nativeType() + ", which is " + stored.type() + ": fits, cast");
            server.note(dialect.fits("v", dialect.column("v", stored.type()), stored));
            server.note(dialect.tryCast("v", stored, stored));
        }
        assertMatches("fitting.sql");
    }

    @Test
    void statements() {
        heading("Update and delete");
        server.note(dialect.update(TABLE, Map.of("n", "s.n"), "#changes s", "d.id = s.id"));
        server.note(dialect.delete(TABLE.quoted(), "d.id = 1"));
        heading("A page");
        server.note("select * from t" + dialect.page(List.of(), 20, 10));
        heading("A script with a param");
        server.note(dialect.bindScript(
                new SqlText("exec dbo.pLoad @Day = @batch_date", Engine.SQLSERVER),
                Map.of("batch_date", TypedValue.parse(SqlType.DATE, "2026-05-04"))));
        server.answer("top (0)", "n int");
        for (String model : List.of(
                ";with a (n) as (select 1), b as (select * from a) select [N] = n from b order by n option (maxdop 1);",
                "select top (2) n from a order by n",
                "select n from a order by n offset 1 rows")) {
            heading(model);
            Query query = dialect.embed(new SqlText(model, Engine.SQLSERVER).trimmed());
            catalog.insert(TABLE.quoted(), new Relation(session, query, List.of(column("n", "int"))));
            catalog.defineView(TABLE, query, false);
        }
        assertMatches("statements.sql");
    }

    @Test
    void makingAndChangingTables() {
        server.answer("select schema_id", "id", "").answer("sp_getapplock", "outcome", "0");
        heading("A new table");
        catalog.lock("schemas");
        catalog.createSchemas(List.of("gold"));
        Column code = catalog.indexable(column("code", "text"));
        List<Column> columns = List.of(code, column("n", "int"), column("day", "date"), column("gone", "uuid"));
        catalog.createTable(TABLE, columns);
        catalog.index(TABLE, List.of("code"), List.of(List.of("day", "n")), false);
        heading("Indexes that changed");
        server.answer("sys.indexes", "name", "smelter_00000000");
        catalog.index(TABLE, List.of("code"), List.of(), true);
        heading("Columns that changed");
        server.answer("sys.indexes", "name");
        catalog.reshape(
                StoredTable.plain(TABLE, columns),
                List.of(code, column("n", "int"), column("day", "int"), column("added", "boolean")));

        heading("A stage");
        server.answer("top (0)", "id int|code varchar 5|note ntext|version timestamp 8|at datetime2 23 3|doc xml");
        catalog.dropTemporary(catalog.materialise(Query.allOf("dbo.Legacy")));
        assertMatches("tables.sql");
    }

    @Test
    void aViewIsAlteredOnlyWhenItsTextOrItsColumnsChange() {
        Query query = Query.allOf("dbo.Base");
        String columns = " /* columns " + Hashes.of("\"id\" int null") + " */";
        server.answer(
                        "object_definition",
                        "text",
                        "CREATE view " + TABLE.quoted() + columns + " as select * from dbo.Base")
                .answer("IsView", "id|view", "41|1")
                .answer("from sys.columns c", STORED_COLUMNS, "id|int|4|10|0|0||1|0|")
                .answer("top (0)", "id int");
        heading("Unchanged");
        catalog.defineView(TABLE, query, true);
        heading("Another text");
        catalog.defineView(TABLE, Query.allOf("dbo.Other"), true);
        heading("A new column under the *");
        server.answer("top (0)", "id int|added int");
        catalog.defineView(TABLE, query, true);
        heading("A wider column");
        server.answer("top (0)", "id bigint");
        catalog.defineView(TABLE, query, true);
        assertMatches("views.sql");
    }

    @Test
    void flushingAStar() {
        TableName fact = new TableName("dbo", "Fact");
        server.answer(
                        "sys.foreign_keys",
                        "id|name|schema|table|delete|update|replication|disabled|parent_schema|parent",
                        "1|Enforced|dbo|Fact|1|2|0|0|gold|" + TABLE.table(),
                        "2|Disabled|dbo|Fact|0|0|1|1|gold|" + TABLE.table())
                .answer("k.parent_column_id", "name", "StoreKey", "Region")
                .answer("k.referenced_column_id", "name", "Id", "Region");
        heading("Finding the keys");
        List<ForeignKey> keys = catalog.foreignKeysTo(TABLE);
        heading("Truncating, and putting the keys back");
        catalog.clearLinked(List.of(TABLE, fact), keys, true).forEach(session::execute);
        heading("Deleting");
        catalog.clearLinked(List.of(TABLE, fact), keys, false).forEach(session::execute);
        heading("Rows that bring their identity");
        server.answer("where is_identity = 1", "n", "1");
        catalog.withIdentityInsert(fact, () -> session.execute("insert into dbo.Fact (Id) values (-1)"));
        assertMatches("star.sql");
    }

    private void answerWithADbasObjects() {
        server.answer(
                        "from sys.index_columns",
                        "index|name|key|descending|included|partition",
                        "1|id|1|0|0|0",
                        "2|price|0|0|1|0",
                        "2|hash|0|0|1|0",
                        "2|seen|1|1|0|1",
                        "2|id|2|0|0|0",
                        "3|hash|1|0|0|0",
                        "4|code|1|0|0|0",
                        "5|price|0|0|1|0",
                        "5|hash|0|0|1|0",
                        "6|city|1|0|0|0")
                .answer(
                        "from sys.indexes i",
                        "index_id|name|type|is_unique|is_primary_key|is_unique_constraint|filter_definition|fill_factor|is_padded|ignore_dup_key|allow_row_locks|allow_page_locks|is_disabled|space|is_default|compression",
                        "1|PK|1|1|1|0||0|0|0|1|1|0|PRIMARY|1|NONE",
                        "2|Covering|2|1|0|0|([price]>(0))|80|1|0|1|0|0|Monthly|0|PAGE",
                        "3|OnTheRemovedColumn|2|0|0|0||0|0|0|1|1|0|PRIMARY|1|NONE",
                        "4|Untouched|2|0|0|0||0|0|0|1|1|0|PRIMARY|1|NONE",
                        "5|Analytics|6|0|0|0||0|0|0|0|0|0|PRIMARY|1|COLUMNSTORE",
                        "6|Disabled|2|1|0|1||0|0|0|1|1|1|Indexes|0|")
                .answer("from sys.stats where", "id|name|filter", "7|Prices|")
                .answer("from sys.stats_columns", "name", "price", "code")
                .answer(
                        "sys.default_constraints",
                        "name|column|definition",
                        "DF_price|price|((0))",
                        "DF_code|code|('x')")
                .answer(
                        "sys.check_constraints",
                        "name|definition|disabled|untrusted|replication",
                        "CK_price|([price]>=(0))|1|1|0")
                .answer(
                        "sys.foreign_keys",
                        "id|name|schema|table|delete|update|replication|disabled|parent_schema|parent",
                        "1|FK_city|gold|" + TABLE.table() + "|0|0|0|0|dbo|Cities")
                .answer("sys.foreign_key_columns", "name", "city")
                .answer(
                        "sys.database_permissions",
                        "state|name|column|grantee",
                        "W|SELECT||analysts",
                        "D|SELECT|price|interns",
                        "G|UPDATE|hash|clerks");
    }

    @Test
    void aChangeOfColumnsKeepsWhatADbaAdded() {
        StoredTable table = usersTable();
        answerWithADbasObjects();
        List<Column> columns = new ArrayList<>(table.columns());
        columns.removeIf(column -> column.name().equals("hash"));
        columns.add(3, column("added", "int"));
        heading("A column is added in the middle, and another is removed");
        catalog.reshape(table, columns);
        heading("The primary key is widened");
        catalog.widen(TABLE, column("id", "bigint"));
        heading("The table is made anew");
        catalog.recreate(table, columns);
        assertMatches("dependents.sql");
    }

    private List<String> sent(String start) {
        return server.transcript()
                .lines()
                .filter(line -> line.matches("(" + start + ").*"))
                .toList();
    }

    @Test
    void viewsThatSelectAStarAreRefreshedAfterThoseThatTheyRead() {
        server.answer(
                        "sys.sql_modules",
                        "schema|name|type|definition",
                        "dbo|Both|V|create view dbo.Both as select a.*, b.n from gold.t a, [Gold].[Inner] b",
                        "gold|Inner|V|create view gold.[Inner] as select * from t",
                        "dbo|Named|V|create view dbo.Named as select n * 2 as m, count(*) as c from gold.t group by n",
                        "dbo|Other|V|create view dbo.Other as select * from silver.t",
                        "dbo|Since|IF|create function dbo.Since() returns table return select * from dbo.Short",
                        "gold|own|V|create view gold.own /* columns 1 */ as select *, gone as g from gold.t",
                        "dbo|OnOwn|V|create view dbo.OnOwn as select *, g as h from gold.own")
                .answer("sys.synonyms", "schema|name|base", "dbo|Short|[dbo].[Both]");

        catalog.reshape(
                StoredTable.plain(new TableName("gold", "t"), List.of(column("gone", "int"), column("n", "int"))),
                List.of(column("n", "int")));

        assertThat(sent("exec|alter view"))
                .containsExactly(
                        "exec sp_refreshview N'\"gold\".\"Inner\"';",
                        "alter view \"gold\".\"own\" as select cast(N'A table that gold.own reads has changed, so load the view again' as int) as outdated;",
                        "exec sp_refreshview N'\"dbo\".\"Both\"';",
                        "exec sp_refreshsqlmodule N'\"dbo\".\"Since\"';");
    }

    @Test
    void anInsertLocksOnlyATableThatItsTransactionHasTruncatedOrMade() {
        List<Column> columns = List.of(column("n", "int"));
        Runnable insert =
                () -> catalog.insert(TABLE.quoted(), new Relation(session, Query.of("select 1 as n"), columns));
        catalog.clear(TABLE, false, 0);
        insert.run();
        catalog.clear(TABLE, true, 0);
        insert.run();
        session.commit();
        insert.run();
        catalog.createTable(TABLE, columns);
        insert.run();
        assertThat(sent("insert")).map(sql -> sql.contains("with (tablock)")).containsExactly(false, true, false, true);
    }
}
