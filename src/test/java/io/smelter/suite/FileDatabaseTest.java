package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine;
import io.smelter.testing.TestEngine.Feature;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DuckDB and SQLite files as sources. */
class FileDatabaseTest extends EngineSuite {
    private static final String TABLE = "source: {connection: erp, table: t}\n";
    private static final String MERGE = TABLE + "write: merge\nkey: [id]\n";

    @TempDir
    Path folder;

    private SourceDatabase open(String scheme) {
        SourceDatabase erp = new SourceDatabase("jdbc:" + scheme + ":" + folder.resolve("erp.db"));
        sandbox.project("smelter.yaml", erp.settings());
        return erp;
    }

    @Test
    void aWatermarkKeepsSevenDigits() {
        SourceDatabase erp = open("duckdb")
                .execute(
                        "create table t as select range as id, timestamp_ns '2014-09-12 11:15:07.2631237' as seen from range(3)");
        sandbox.project("bronze/t.yaml", MERGE + "extract: {cursor: seen, lookback: 0}")
                .project(
                        "bronze/q.yaml",
                        MERGE.replace("table: t", "query: 'from t where seen > @watermark'")
                                + "extract: {cursor: seen, lookback: 0}")
                .project("bronze/w.yaml", TABLE + "write: window\nextract: {cursor: seen, lookback: 0}");
        Run first = sandbox.load();
        assertThat(first.steps()).map(Step::watermark).containsOnly("2014-09-12T11:15:07.2631237");
        assertThat(step(first, "bronze.t").warnings()).hasSize(!engine.has(Feature.SEVEN_DIGITS) ? 1 : 0);
        erp.execute("insert into t select 3, max(seen) from t");

        Run second = sandbox.load();

        assertThat(List.of(step(second, "bronze.t"), step(second, "bronze.q")))
                .map(Step::rows)
                .containsOnly(new RowCounts(4, 1, 0, 3, 0, 0, 0, 0, 0));
        assertThat(sandbox.value("select count(*) from bronze.w")).isEqualTo("4");
    }

    @Test
    void duckDbsTypesAreKept() {
        open("duckdb").execute("""
                create table t as select 255::utinyint a, (-128)::tinyint b, 18446744073709551615::ubigint c,
                  (10::hugeint ** 15)::hugeint * 10000000000 + 1 d, 1.50::decimal(4,2) e, date '1500-02-28' f, timestamp '1500-02-28 23:59:59.5' g,
                  timestamptz '2026-01-01 00:30:00+02' h, timestamp_ns '1969-12-31 23:59:59.25' i, timestamp_ms '2026-01-01 00:00:00.123' j,
                  time '10:00:00.000001' k, '\\x00\\xFF'::blob l, [1, 2] m, 'x'::enum('x') n, interval 3 day o, '{"a":1}'::json p,
                  uuid 'ff5ae95e-b87d-4aed-95b4-c3797afcb74f' q, '😀' r, timestamptz '1500-02-28 12:00:00+00' s""");

        sandbox.project("bronze/t.yaml", TABLE).load();

        assertThat(sandbox.value("select a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s from bronze.t")
                        .split("\\|"))
                .containsExactly(
                        "255",
                        "-128",
                        "18446744073709551615",
                        "10000000000000000000000001",
                        "1.50",
                        "1500-02-28",
                        "1500-02-28T23:59:59.5",
                        "2025-12-31T22:30:00Z",
                        "1969-12-31T23:59:59.25",
                        "2026-01-01T00:00:00.123",
                        "10:00:00.000001",
                        "0x00FF",
                        "[1, 2]",
                        "x",
                        "3 days",
                        "{\"a\":1}",
                        "ff5ae95e-b87d-4aed-95b4-c3797afcb74f",
                        "😀",
                        "1500-02-28T12:00:00Z");
    }

    @Test
    void duckDbsInvalidValuesAreRejects() {
        List<List<String>> cases =
                new ArrayList<>(List.of(List.of("time", "24:00:00"), List.of("hugeint", "1" + "0".repeat(38))));
        for (String type : List.of("date", "timestamp", "timestamptz", "timestamp_s", "timestamp_ms", "timestamp_ns")) {
            cases.addAll(List.of(List.of(type, "infinity"), List.of(type, "-infinity")));
        }
        open("duckdb")
                .execute(IntStream.range(0, cases.size())
                        .mapToObj(i -> "select '%s'::%s as c%d"
                                .formatted(cases.get(i).get(1), cases.get(i).get(0), i))
                        .collect(joining(" union all by name ", "create table t as ", "")));

        Run run = sandbox.project("bronze/t.yaml", TABLE + "max_rejects: 100%").load();

        assertThat(storedRejects(run, "bronze.t"))
                .map(reject -> reject.substring(0, reject.lastIndexOf('|')))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, cases.size())
                        .mapToObj(i -> "c" + i + "|" + cases.get(i).get(1))
                        .toList());
    }

    @Test
    void duckDbsRarerTypesArriveAsItWritesThem() {
        open("duckdb").execute("""
                create table t as select map {'a, b': '\\x00'::blob} a, {'x': 'y, z'} b, union_value(d := timestamp '1500-02-28') c,
                  340282366920938463463374607431768211455::uhugeint d, '0101'::bit e, '10:00:00.5'::time_ns f, timestamp_s '2026-01-01' g""");

        sandbox.project("bronze/t.yaml", TABLE).load();

        assertThat(sandbox.value("select a, b, c, d, e, f, g from bronze.t").split("\\|"))
                .containsExactly(
                        "{'a, b'='\\\\x00'}",
                        "{'x': 'y, z'}",
                        "1500-02-28 00:00:00",
                        "340282366920938463463374607431768211455",
                        "0101",
                        "10:00:00.5",
                        "2026-01-01T00:00:00");
    }

    @Test
    void anInfiniteCursorOfDuckDbIsInEveryRangeAndBreaksNoChecksum() {
        SourceDatabase erp = open("duckdb")
                .execute(
                        "create table t as select range as id, timestamp '2020-01-01' + to_seconds(range) as seen, seen::timestamp_ns as nanos from range(50000)");
        engine.assume(Feature.MANY_ROWS);
        sandbox.project("bronze/t.yaml", MERGE + "extract: {cursor: seen}\nmax_rejects: 1")
                .project("bronze/n.yaml", MERGE + "extract: {cursor: nanos}\nmax_rejects: 1")
                .load();
        erp.execute("insert into t values (-1, '-infinity', '-infinity'), (-2, '2019-01-01', '2019-01-01')");

        assertThat(sandbox.load(RunRequest.EVERYTHING.with().reconcile(true).build())
                        .steps())
                .allMatch(step -> step.rows().rejected() == 1 && step.rows().inserted() == 1);
    }

    @Test
    void aDuckDbSourceThatFailsHalfWayIsNeverTakenForComplete() {
        SourceDatabase erp = open("duckdb");
        assertThat(sandbox.project("bronze/t.yaml", TABLE).failure()).contains("cannot be reached");
        assertThat(folder.resolve("erp.db")).doesNotExist();
        erp.execute(
                "create view t as select case when range < 20000 then repeat('x', 100) || range else error('worn out') end as n from range(30000)");

        assertThat(sandbox.failure()).contains("could not be read", "worn out");
    }

    @Test
    void sqlitesLooseValuesAreKeptOrRefused() {
        SourceDatabase erp = open("sqlite")
                .execute(
                        "create table t (id integer, n int, ratio real, price decimal(9,3), seen datetime)",
                        "insert into t values (1, 1, 0.1, 2, '2020-01-01 10:00:00'), (2, 5000000000, 0.30000000000000004, 1.234, '2020-01-01 10:00:00')");
        sandbox.project(
                        "bronze/t.yaml",
                        MERGE + "extract: {cursor: seen}\ncolumns: {seen: timestamp, price: 'decimal(9,3)'}")
                .project("bronze/by_id.yaml", MERGE + "extract: {cursor: id}")
                .load();
        erp.execute("insert into t values (3, null, 1, 12345678 / 1000.0, '2020-01-01 11:00:00')");

        assertThat(sandbox.load().steps()).allMatch(step -> step.rows().inserted() == 1);

        assertThat(sandbox.rows("select n, ratio, price from bronze.t order by id"))
                .containsExactly("1|0.1|2.000", "5000000000|0.30000000000000004|1.234", "null|1.0|12345.678");
        erp.execute("update t set n = 'many' where id = 3");
        assertThat(sandbox.failure()).contains("many", "is not a whole number");
    }

    @Test
    void aSqliteValueOfAnotherKindLoadsIfTheDeclaredTypeHoldsIt() {
        open("sqlite")
                .execute(
                        "create table t (id int, n int)",
                        "insert into t values (1, 1), (2, 1.5), (3, 'many'), (4, '')");
        sandbox.project("bronze/numbers.yaml", TABLE + "max_rejects: 1\ncolumns: {n: 'decimal(5,1)'}")
                .project("bronze/texts.yaml", TABLE + "columns: {n: text}");

        Run run = sandbox.load();

        assertThat(sandbox.rows("select n from bronze.numbers order by id")).containsExactly("1.0", "1.5", "null");
        assertThat(storedRejects(run, "bronze.numbers"))
                .containsExactly("n|many|is not a number that fits decimal(5,1) without rounding");
        assertThat(sandbox.rows("select n from bronze.texts order by id")).containsExactly("1", "1.5", "many", "");
    }

    @Test
    void aNulCharacterIsKeptOrRejected() {
        engine.assumeRealServerFor("NUL characters in text");
        open("duckdb").execute("create table t as from (values (1, 'a' || chr(0) || 'b'), (2, 'c')) t (id, v)");

        Run run = sandbox.project("bronze/t.yaml", TABLE + "max_rejects: 1").load();

        if (engine == TestEngine.POSTGRES) {
            assertThat(storedRejects(run, "bronze.t"))
                    .containsExactly("v|a␀b|has a NUL character, which the warehouse cannot store");
        } else {
            engine.assumeRealServerFor("text with a NUL character");
            assertThat(sandbox.rows("select v from bronze.t order by id")).containsExactly("a\0b", "c");
        }
    }
}
