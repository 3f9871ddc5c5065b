package io.smelter.warehouse;

import io.smelter.sql.Engine;
import io.smelter.sql.Hashes;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.testing.Snapshot;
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
        server.answer("schema_id", "id", "").answer("sp_getapplock", "outcome", "0");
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
        catalog.widen(TABLE, column("n", "bigint"));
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
                        "id|name|schema|table|delete|update|replication|disabled",
                        "1|Enforced|dbo|Fact|1|2|0|0",
                        "2|Disabled|dbo|Fact|0|0|1|1")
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
}
