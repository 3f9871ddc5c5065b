package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Pushes;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine.Feature;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** Text, keys and times that could be read in two ways, within a batch or from one load to the next. */
class DoubtfulValuesTest extends EngineSuite {
    private static final String STRAY =
            "1,\"Big TV,4111111111111111\n2,cable,4222222222222222\n3,disk 5\",4333333333333333\n";

    private void define(String keys) {
        sandbox.project("bronze/t.yaml", keys.replace("; ", "\n"));
    }

    private List<String> rows(String columns) {
        return sandbox.rows("select " + columns + " from bronze.t order by id");
    }

    private Run push(String type, String body) {
        Pushes.Accepted accepted = sandbox.smelter()
                .pushes()
                .push(
                        new Pushes.Request("bronze.t", type, null, false, false),
                        new ByteArrayInputStream(body.getBytes(StandardCharsets.UTF_8)),
                        null);
        accepted.finished().orTimeout(2, TimeUnit.MINUTES).join();
        return sandbox.smelter().runs().get(accepted.runId());
    }

    private void rebuild() {
        sandbox.load(RunRequest.EVERYTHING
                .only(List.of("bronze.t"))
                .with()
                .rebuild(List.of("bronze.t"))
                .build());
    }

    @Test
    void strayQuotesFailInSmallAndLargeFiles() {
        String columns = "; max_rejects: 5; columns: {id: int, item: text, card: {type: text, mask: last4}}";
        define("source: {file: t.csv}" + columns);
        for (String rows : List.of("9,pen,1\n".repeat(12_000) + STRAY, STRAY.replace("2,cable", "x\n2,cable"), STRAY)) {
            assertThat(sandbox.data("t.csv", "id,item,card\n" + rows).failure())
                    .contains("quote: none", "quote: '\"'")
                    .doesNotContain("4111", "4222");
        }
        assertThat(sandbox.rows("select value from etl.rejects")).isEmpty();

        define("source: {file: t.csv, quote: none}" + columns);
        sandbox.load();
        assertThat(rows("item, card"))
                .containsExactly("\"Big TV|************1111", "cable|************2222", "disk 5\"|************3333");

        define("source: push; write: append" + columns);
        assertThat(push("text/csv", "id,item,card\n" + STRAY).error()).contains("rows by themselves");
    }

    @Test
    void ordinaryLinesInQuotesLoad() {
        String address =
                "id,address,zip\n1,\"12 Main St, Apt 4\nSpringfield, IL\",62701\n2,\"Dear all,\n\nthanks\",1\n";
        sandbox.data("a.csv", address)
                .data("s.csv", "id,item,card\n" + STRAY)
                .data("q.csv", "id,item\n1,'a,''b'' \"c'\n");
        sandbox.project("bronze/typed.yaml", "source: {file: a.csv}\ncolumns: {id: int, zip: int}")
                .project("bronze/untyped.yaml", "source: {file: a.csv}")
                .project("bronze/stated.yaml", "source: {file: s.csv, quote: '\"'}")
                .project("bronze/t.yaml", "source: {file: q.csv, quote: \"'\"}")
                .load();
        assertThat(sandbox.rows("select zip from bronze.typed order by id")).containsExactly("62701", "1");
        assertThat(sandbox.value("select count(*) from bronze.untyped")).isEqualTo("2");
        assertThat(sandbox.rows("select id from bronze.stated")).containsExactly("1");
        assertThat(rows("item")).containsExactly("a,'b' \"c");
    }

    @Test
    void rememberedSpellingsSettleOrFail() {
        define("source: {file: a/*.csv}; write: append; columns: {id: int, n: 'decimal(9,3)', d: date}");
        sandbox.data("a/1.csv", "id,n,d\n1,\"7,25\",25/04/2026\n").load();
        sandbox.data("a/2.csv", "id,n,d\n2,1.234,03/04/2026\n").load();
        assertThat(rows("n, d")).containsExactly("7.250|2026-04-25", "1234.000|2026-04-03");

        assertThat(sandbox.data("a/3.csv", "id,n,d\n3,1.234,\n4,2.5,\n").failure())
                .contains("decimal mark has changed", "decimal: \".\"");
        assertThat(sandbox.data("a/3.csv", "id,n,d\n3,1,03/04/2026\n4,2,04/13/2026\n")
                        .failure())
                .contains("order of dates has changed", "format: \"dd/MM/yyyy\"");
        assertThat(sandbox.data("a/3.csv", "id,n,d\n3,1,03.04.2026\n").failure())
                .contains("the day or the month");

        // Values that fit one reading load, but the column then settles nothing.
        sandbox.data("a/3.csv", "id,n,d\n3,2.5,04/13/2026\n").load();
        assertThat(sandbox.data("a/4.csv", "id,n,d\n4,1.234,\n").failure()).contains("decimal mark has changed");
        assertThat(sandbox.data("a/4.csv", "id,n,d\n4,1,03/04/2026\n").failure())
                .contains("order of dates has changed");
    }

    @Test
    void aStatedMarkOrARebuildForgets() {
        String inferred = "source: {file: t.csv}; columns: {id: int, n: 'decimal(9,3)'}";
        String comma = "id,n\n1,\"7,25\"\n";
        String either = "id,n\n1,1.234\n";
        define(inferred);
        sandbox.data("t.csv", comma).load();
        sandbox.data("t.csv", either);
        rebuild();
        assertThat(rows("n")).containsExactly("1.234");

        define("source: {file: t.csv}; columns: {id: int, n: {type: 'decimal(9,3)', decimal: ','}}");
        sandbox.load();
        define(inferred);
        sandbox.data("t.csv", comma + "2,1.234\n").load();
        assertThat(rows("n")).containsExactly("7.250", "1234.000");
    }

    @Test
    void aJsonNumberIsNeverReadByARememberedMark() {
        define("source: push; write: append; columns: {id: int, n: 'decimal(9,3)'}");
        push("text/csv", "id,n\n1,\"7,25\"\n");
        push("application/json", "[{\"id\": 2, \"n\": 1.234}]");
        push("application/json", "[{\"id\": 3, \"n\": \"1.234\"}]");
        assertThat(rows("n")).containsExactly("7.250", "1.234", "1234.000");
    }

    @Test
    void aModelsTextIsRememberedToo() {
        sandbox.execute("create table days (id int, d varchar(10))", "insert into days values (1, '04/25/2026')");
        sandbox.project("bronze/t.sql", "/*---\ncolumns: {d: date}\n---*/ select * from days")
                .load();
        sandbox.execute("update days set d = '03/04/2026'").load();
        assertThat(rows("d")).containsExactly("2026-03-04");
    }

    private Sandbox json(String name, String text) {
        return sandbox.data(name, text.replace('\'', '"'));
    }

    @Test
    void aCompleteReadMayNotLoseAKeyThatHeldValues() {
        sandbox.project("bronze/replaced.yaml", "source: {file: t.json}")
                .project(
                        "bronze/nested.yaml",
                        "source: {file: t.json, raw: true}\ncolumns: {id: int, city: {from: shop.city}}");
        define(
                "source: {file: t.json}; write: merge; key: id; columns: {id: int, n: int, never: int, fill: {default: 0}}");
        json("t.json", "[{'id': 1, 'n': 10, 'shop': {'city': 'Oslo'}}]").load();
        sandbox.load();
        json("t.json", "[{'id': 1, 'total': 11, 'shop': {'town': 'Oslo'}}]");
        assertThat(sandbox.run().steps())
                .hasSize(3)
                .allMatch(step -> String.valueOf(step.error()).contains("held values is gone"));

        define(
                "source: {file: t.json}; write: merge; key: id; columns: {id: int, n: {type: int, from: total}, fill: {default: 0}}");
        sandbox.load("bronze.t");
        assertThat(rows("n")).containsExactly("11");
        json("t.json", "[{'id': 1, 'shop': null}]").load("bronze.nested");
        assertThat(sandbox.failure("bronze.t")).contains("retired: [n]");
        define(
                "source: {file: t.json}; write: merge; key: id; retired: [n]; columns: {id: int, n: {type: int, from: total}, fill: {default: 0}}");
        sandbox.load("bronze.t");
        assertThat(rows("n")).containsExactly("11");
    }

    @Test
    void aPartialReadMayLackAKeyUnlessANewOneTakesItsPlace() {
        define(
                "source: {file: j/*.jsonl}; write: append; columns: {id: int, n: int, city: {from: shop.city}, card: {mask: last4}}");
        json("j/1.jsonl", "{'id': 1, 'n': 1, 'other': 1, 'shop': {'city': 'Oslo'}}")
                .load();
        json("j/2.jsonl", "{'id': 2, 'other': 1}").load();
        assertThat(json("j/3.jsonl", "{'id': 3, 'n': 3, 'shop': {'town': 'Rome'}}")
                        .failure())
                .contains("retired: [city]");
        assertThat(json("j/3.jsonl", "{'id': 3, 'n': 3, 'shop': null}\n{'id': 4, 'total': 4, 'shop': null}")
                        .failure())
                .contains("retired: [n]");
        json("j/3.jsonl", "{'id': 3, 'n': 3, 'extra': 1, 'shop': null}\n{'id': 4}")
                .load();
        assertThat(rows("n")).containsExactly("1", "null", "3", "null");
    }

    @Test
    void pushedFlatRecordsAreHeldToTheSameRule() {
        define("source: push; write: merge; key: id");
        push("application/x-ndjson", "{\"id\": 1, \"n\": 1}");
        assertThat(push("application/x-ndjson", "{\"id\": 2}").status()).isEqualTo(Status.SUCCEEDED);
        assertThat(push("application/x-ndjson", "{\"id\": 1, \"total\": 1}").error())
                .contains("'n'", "'total'");
        assertThat(rows("n")).containsExactly("1", "null");
    }

    @Test
    void aKeyIsNeverCut() {
        engine.assumeNo(Feature.SEVEN_DIGITS);
        define("source: {file: t.csv}; write: append; key: ts; columns: {ts: timestamp}");
        sandbox.data("t.csv", "ts\n2026-01-01 00:00:00.1234561\n2026-01-01 00:00:00.1234562\n");
        assertThat(sandbox.failure()).contains("A key would lose digits", "type: text");
        define("source: {file: t.csv}; write: append; key: ts; columns: {ts: text}");
        sandbox.load();
        assertThat(sandbox.value("select count(*) from bronze.t")).isEqualTo("2");
    }

    @Test
    void norIsOneFromParquetOrADatabase() throws SQLException {
        Path data = sandbox.data("readme.txt", "").options().data();
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:" + data.resolve("s.duckdb"));
                Statement statement = duckDb.createStatement()) {
            statement.execute("create table s as select timestamp_ns '2026-01-01 00:00:00.123456789' as ts");
            statement.execute("copy s to '" + data.resolve("t.parquet") + "'");
        }
        sandbox.project("smelter.yaml", "connections: {s: {url: 'jdbc:duckdb:" + data.resolve("s.duckdb") + "'}}");
        for (String source : List.of("{file: t.parquet}", "{connection: s, table: s}")) {
            define("source: " + source + "; write: merge; key: ts");
            assertThat(sandbox.failure()).contains("A key would lose digits");
        }
        define("source: {file: t.parquet}; write: merge; key: ts; columns: {ts: text}");
        sandbox.load();
        assertThat(sandbox.value("select ts from bronze.t")).endsWith(".123456789");
    }

    @Test
    void aCutNeverPicksTheLatestRow() {
        engine.assumeNo(Feature.SEVEN_DIGITS);
        String table = "source: {file: a/*.csv}; extract: new_files; write: merge; key: id; ";
        define(table + "latest_by: ts; columns: {id: int, ts: timestamp}");
        sandbox.data("a/1.csv", "id,ts,v\n1,2026-01-01 00:00:00.1234562,new\n").load();
        sandbox.data("a/2.csv", "id,ts,v\n1,2026-01-01 00:00:00.123456,old\n");
        assertThat(sandbox.failure()).contains("tie once digits");
        assertThat(sandbox.run(RunRequest.EVERYTHING.with().fullRefresh(true).build())
                        .error())
                .contains("tie once digits");
        define(table + "latest_by: exact; columns: {id: int, ts: timestamp, exact: {from: ts, type: text}}");
        sandbox.load();
        assertThat(rows("v")).containsExactly("new");
    }

    @Test
    void aStrayQuoteThatCoveredSeparatorsLetsNoMaskedValueThrough() {
        define("source: {file: t.csv}; columns: {id: int, note: text, card: {mask: last4}}");
        for (String rows : List.of("1,\"big, red,41111\n2,5 inch\",42222\n", "1,\"big,41111\n2,5, inch\",42222\n")) {
            assertThat(sandbox.data("t.csv", "id,note,card\n" + rows).failure()).contains("rows by themselves");
        }
        sandbox.data("t.csv", "id,note,card\n1,\"Hi, Bob\nso, long, Ann\",41111\n")
                .load();
        assertThat(rows("card")).containsExactly("*1111");
    }
}
