package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.sql.Values;
import io.smelter.testing.EngineSuite;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the loads build on: each engine's dialect and catalog give the same answers. */
class DialectTest extends EngineSuite {
    private static final TableName TABLE = new TableName("work", "t");

    private Session session;
    private Dialect dialect;
    private Catalog catalog;

    @BeforeEach
    void openSession() {
        session = sandbox.observer().session();
        dialect = session.dialect();
        catalog = session.catalog();
        sandbox.observer().transaction(first -> {
            first.catalog().createSchemas(List.of(TABLE.schema()));
            return true;
        });
    }

    @AfterEach
    void closeSession() {
        if (session != null) {
            session.close();
        }
    }

    private Column column(String name, String type) {
        return dialect.column(name, SqlType.parse(type));
    }

    private List<String> storedTypes() {
        return catalog.table(TABLE).orElseThrow().columns().stream()
                .map(Column::nativeType)
                .toList();
    }

    /** Compares each value with each, null included. No two of them are the same. */
    private void assertToldApart(String typeName, String... values) {
        SqlType type = SqlType.parse(typeName);
        catalog.createTable(TABLE, List.of(column("id", "int"), column("v", typeName)));
        session.execute("insert into work.t values (-1, null)");
        for (int i = 0; i < values.length; i++) {
            String literal = dialect.literal(new TypedValue(type, Values.parse(type, values[i])));
            session.execute("insert into work.t values (" + i + ", " + literal + ")");
        }
        String pairs = "select count(*) from work.t a, work.t b where ";
        String equal = dialect.equal("a.v", "b.v", type);
        String differs = dialect.differs("a.v", "b.v", type);

        assertThat(session.number(pairs + "a.id = b.id and " + equal))
                .as(typeName)
                .isEqualTo(values.length);
        assertThat(session.number(pairs + "a.id <> b.id and " + equal))
                .as(typeName)
                .isZero();
        assertThat(session.number(pairs + "a.id = b.id and not (" + differs + ")"))
                .as(typeName)
                .isEqualTo(values.length + 1);
        assertThat(session.number(pairs + "a.id <> b.id and " + differs))
                .as(typeName)
                .isEqualTo((values.length + 1L) * values.length);
        session.execute("drop table work.t");
    }

    @Test
    void textComparesExactly() {
        String[] texts = {"a", "A", "a ", " a", "á", "", " ", "ss", "ß", "日", "本", "😀", "😁"};

        assertToldApart("text(10)", texts);
        assertToldApart("text", texts);
        assertToldApart("json", "{\"a\":1}", "{\"A\":1}");
    }

    @Test
    void otherTypesCompareExactly() {
        assertToldApart("int", "0", "1");
        assertToldApart("decimal(12,4)", "0", "0.0001");
        assertToldApart("double", "0.1", "0.10000000000000002");
        assertToldApart("boolean", "true", "false");
        assertToldApart("date", "1900-01-01", "9999-12-31");
        assertToldApart("timestamp", "2026-01-01T00:00:00", "2026-01-01T00:00:00.000001");
        assertToldApart("timestamptz", "2026-01-01T00:00:00Z", "2026-01-01T00:00:00+01:00");
        assertToldApart("uuid", "6f9619ff-8b86-d011-b42d-00c04fc964ff", "6f9619ff-8b86-d011-b42d-00c04fc964fe");
        assertToldApart("binary", "0x01", "0x0100");
    }

    @Test
    void updatesAndDeletesTouchAndCountOnlyTheRowsThatMatch() {
        List<Column> columns = List.of(column("code", "text(5)"), column("n", "int"));
        catalog.createTable(TABLE, columns);
        String changes = catalog.createTemporary(columns);
        session.execute("insert into work.t values ('a', 1), ('A', 2), ('b', 3), (null, 4)");
        session.execute("insert into " + changes + " values ('a', 10), ('b ', 30), (null, 40)");
        String match = dialect.equal("d.code", "s.code", SqlType.text(5));

        assertThat(session.execute(dialect.update(TABLE, Map.of("n", "d.n + s.n"), changes + " s", match)))
                .isOne();
        assertThat(session.execute(dialect.update(TABLE, Map.of("n", "0"), "", "d.code is null")))
                .isOne();
        assertThat(sandbox.rows("select code, n from work.t order by n"))
                .containsExactly("null|0", "A|2", "b|3", "a|11");

        String missing = "not exists (select 1 from " + changes + " s where " + match + ")";
        assertThat(session.execute(dialect.delete(TABLE.quoted(), missing))).isEqualTo(3);
        assertThat(sandbox.rows("select code, n from work.t")).containsExactly("a|11");
    }

    @Test
    void aTableIsFoundWithTheTypesThatItWasMadeWith() {
        List<Column> columns = Stream.of(
                        "text",
                        "text(20)",
                        "text(4000)",
                        "text(5000)",
                        "tinyint",
                        "smallint",
                        "int",
                        "bigint",
                        "decimal(12,2)",
                        "real",
                        "double",
                        "boolean",
                        "date",
                        "time",
                        "timestamp",
                        "timestamptz",
                        "uuid",
                        "binary",
                        "json")
                .map(type -> column(type, type))
                .toList();
        List<String> made = columns.stream().map(Column::nativeType).toList();
        catalog.createTable(TABLE, columns);

        assertThat(storedTypes()).isEqualTo(made);
        assertThat(catalog.describe(Query.allOf(TABLE.quoted())))
                .map(Column::nativeType)
                .isEqualTo(made);
    }

    @Test
    void wideningKeepsTheRows() {
        catalog.createTable(
                TABLE, List.of(column("code", "text(2)"), column("n", "int"), column("amount", "decimal(4,1)")));
        catalog.index(TABLE, List.of("n"), List.of(List.of("amount")), false);
        session.execute("insert into work.t values (" + dialect.text("日本") + ", 7, 123.4)");
        List<Column> wider = List.of(column("code", "text"), column("n", "bigint"), column("amount", "decimal(12,3)"));

        session.begin();
        wider.forEach(column -> catalog.widen(TABLE, column));
        session.execute("insert into work.t values ('longer', 5000000000, 0.125), (null, null, null)");
        session.commit();

        assertThat(storedTypes())
                .isEqualTo(wider.stream().map(Column::nativeType).toList());
        assertThat(sandbox.rows("select code, n, amount from work.t"))
                .containsExactlyInAnyOrder("日本|7|123.400", "longer|5000000000|0.125", "null|null|null");
    }
}
