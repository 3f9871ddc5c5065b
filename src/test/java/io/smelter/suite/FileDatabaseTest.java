package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine.Feature;
import java.nio.file.Path;
import java.util.List;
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
    void duckDbsInfinitiesAreRefused() {
        open("duckdb").execute("create table t as select 1 as id");
        for (String value :
                List.of("timestamp_ns ''infinity''", "timestamp_ns ''-infinity''", "timestamp ''infinity''")) {
            sandbox.project("bronze/t.yaml", "source: {connection: erp, query: 'select " + value + " as seen'}");

            assertThat(sandbox.failure()).as(value).contains("Column 'seen'", "infinity");
        }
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
        assertThat(sandbox.failure()).contains("Column 'n'");
    }
}
