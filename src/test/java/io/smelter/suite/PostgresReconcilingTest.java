package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Step;
import io.smelter.testing.TestEngine.Feature;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Cursor tables that compare themselves with a database, which sends only keys and cursor values for that. */
class PostgresReconcilingTest extends PostgresSuite {
    private static final String MERGE = "write: merge\nkey: [id]\n";
    private static final RunRequest RECONCILE =
            RunRequest.EVERYTHING.with().reconcile(true).build();

    @Test
    void onceADayItLoadsLateRowsRestoredRowsAndCorrectedRejects() {
        erp.execute(
                "create table o (id int primary key, n int, seen timestamp)",
                "insert into o values (1, 1, '2020-01-03'), (2, -1, '2020-01-02'), (3, 1, '2020-01-09'), (4, 1, '2020-01-01'), (5, 0, '2020-01-01')");
        sandbox.project(
                        "bronze/o.yaml",
                        table("o") + MERGE
                                + "extract: {cursor: seen}\nmissing: delete\nwhere: id <> 5\nmax_rejects: 1\ncolumns: {n: {type: int, min: 0}}")
                .load();
        erp.execute(
                "update o set n = 2, seen = '2020-01-02' where id in (1, 2)",
                "insert into o values (6, 1, '2020-01-04 00:00:00.123456')",
                "delete from o where id = 4");
        assertThat(sandbox.load().steps().get(0).rows().read()).isEqualTo(1);

        sandbox.clock().advance(Duration.ofDays(1));
        Step step = sandbox.load().steps().get(0);

        assertThat(rows("o")).containsExactly("1|2", "2|2", "3|1", "4|1", "6|1");
        assertThat(step.rows()).isEqualTo(new RowCounts(4, 2, 1, 1, 0, 0, 0, 0, 0));
        assertThat(sandbox.load().steps().get(0).reads()).doesNotContain("reconciles");
        sandbox.load(RECONCILE);
        assertThat(rows("o")).containsExactly("1|2", "2|2", "3|1", "6|1");
    }

    @Test
    void theOtherColumnsOfRowsThatWereNotMissedAreNeverRead() {
        erp.execute(
                "create table base (id int, n int)",
                "insert into base select g, 1 from generate_series(1, 9) g where g <> 4",
                "create view o as select id, 1 / n as n from base");
        sandbox.project("bronze/o.yaml", table("o") + MERGE + "extract: {cursor: id}")
                .load();
        erp.execute("update base set n = 0 where id < 9", "insert into base values (4, 1)");

        sandbox.load(RECONCILE);

        assertThat(rows("o")).hasSize(9);
    }

    @Test
    void manyMissedRowsComeAsOneRangeAndAKeylessWindowGoesByCounts() {
        erp.execute(
                "create table o as select g as id, 1 as n, date '2000-01-01' + g / 2 as day from generate_series(0, 3000, 2) g");
        sandbox.project("bronze/o.yaml", table("o") + MERGE + "extract: {cursor: day}")
                .project("bronze/w.yaml", table("o") + "write: window\nextract: {cursor: day}")
                .load();
        erp.execute("delete from o where id < 10", "insert into o select id + 1, 2, day from o");

        sandbox.load(RECONCILE);

        assertThat(rows("w")).isEqualTo(rows("o")).hasSize(2997);
    }

    @Test
    void aNewParamReplacesNoOldRowsOfAKeylessWindow() {
        erp.execute(
                "create table o (id int, n int, day date)",
                "insert into o values (1, 1, '2020-01-01'), (2, 2, '2020-01-01'), (3, 2, '2020-01-02'), (4, 1, '2020-01-09')");
        sandbox.project("smelter.yaml", erp.settings() + "params: {n: int}")
                .project(
                        "bronze/o.yaml",
                        query("select * from o where n = @n or id = 4") + "write: window\nextract: {cursor: day}")
                .load(RunRequest.EVERYTHING.withParams(Map.of("n", "1")));

        Step step = sandbox.load(RunRequest.EVERYTHING.withParams(Map.of("n", "2")))
                .steps()
                .get(0);

        assertThat(rows("o")).containsExactly("1|1", "3|2", "4|1");
        assertThat(step.warnings()).anyMatch(warning -> warning.contains("at 1 of the cursor's values"));
    }

    @Test
    void aQueryThatCannotFilterKeepsTheTimesAtWhichItsRowsWereRead() {
        erp.execute(
                "create table o (id int, n int, day text)",
                "insert into o values (1, 1, '2020-01-01'), (2, 1, '2020-01-02'), (3, 1, '2020-01-09')");
        sandbox.project(
                        "bronze/o.yaml",
                        query("select id, n, day, current_timestamp as seen from o") + MERGE
                                + "extract: {cursor: day}\ncolumns: {day: date}")
                .load();
        erp.execute("update o set n = 2 where id = 1");

        assertThat(sandbox.load(RECONCILE).steps().get(0).reads()).contains("found 1 row behind");
        assertThat(rows("o")).containsExactly("1|2", "2|1", "3|1");
    }

    @Test
    void aLateUpdateIsFoundThoughTheCursorIsNotStoredAndAKeylessWindowTellsOfAMovedRow() {
        erp.execute(
                "create table o (id int, n int, day date)",
                "insert into o values (1, 1, '2020-01-01'), (2, 1, '2020-01-09')");
        sandbox.project("bronze/o.yaml", table("o") + MERGE + "extract: {cursor: day}\ncolumns: {day: {store: false}}")
                .project("bronze/w.yaml", table("o") + "write: window\nextract: {cursor: day}")
                .load();
        erp.execute("update o set n = 2, day = '2020-01-02' where id = 1");

        Step window = step(sandbox.load(RECONCILE), "bronze.w");

        assertThat(rows("o")).containsExactly("1|2", "2|1");
        assertThat(window.warnings()).anyMatch(warning -> warning.contains("a row that has moved"));
    }

    @Test
    void theUndeclaredColumnsOfAMaskedTableCauseNoFullReadAndSoNoDelete() {
        erp.execute(
                "create table o (id int, n int, card text, note text)",
                "insert into o values (1, 1, '12345678', 'a'), (2, 1, '12345678', 'b')");
        sandbox.project(
                        "bronze/o.yaml",
                        table("o") + MERGE
                                + "extract: {cursor: id}\nmissing: delete\ncolumns: {id: int, n: int, card: {mask: last4}}")
                .load();
        erp.execute("delete from o where id = 1");

        assertThat(sandbox.load().steps().get(0).warnings()).isEmpty();
        assertThat(rows("o")).containsExactly("1|1", "2|1");
    }

    @Test
    void checksumsOfALargeTableHideNoDifference() {
        erp.execute(
                "create table base as select g - 30000 as id, 1 as n, timestamptz '2020-01-01Z' + g * interval '1.000001 s' as seen from generate_series(1, 60000) g",
                "create view o as select id, n, seen from base");
        sandbox.project("bronze/o.yaml", table("o") + MERGE + "extract: {cursor: seen}\nmissing: delete")
                .load();
        erp.execute(
                "update base set n = 2, seen = '2021-01-01' where id % 100 = 7",
                "update base set n = 3, seen = seen + interval '1 microsecond' where id = -5",
                "update base set n = 4, seen = (select seen from base b where b.id = 201 - base.id) where id in (100, 101)",
                "update base set id = 90000 where id = 500",
                "delete from base where id < -29000");

        Step step = sandbox.load(RECONCILE).steps().get(0);

        assertThat(step.reads()).contains("found 4 rows behind the watermark, and 1000 stored keys");
        assertThat(sandbox.value("select concat(count(*), '|', sum(id), '|', sum(n)) from bronze.o"))
                .isEqualTo(erp.value("select concat(count(*), '|', sum(id), '|', sum(n)) from base"));
    }

    @Test
    void aLowerNumberThatCommitsLateIsLoadedByTheNextRun() throws SQLException {
        erp.execute(
                "create table o (id bigserial primary key, n int, batch numeric(9,1))",
                "create view v as select * from o");
        sandbox.project("bronze/o.yaml", table("o") + "write: append\nkey: [id]\nextract: {cursor: id}")
                .project(
                        "bronze/batches.yaml",
                        query("select * from v where batch > @watermark") + MERGE + "extract: {cursor: batch}");
        try (Connection first = erp.begin("insert into o (n, batch) values (1, 1)")) {
            erp.execute("insert into o (n, batch) select 1, 2 from generate_series(1, 3)");
            try (Connection second = erp.begin("insert into o (n, batch) values (1, 2)")) {
                erp.execute("insert into o (n, batch) values (1, 3)");
                sandbox.load();
                second.commit();
            }
            assertThat(sandbox.load().steps()).allMatch(step -> step.rows().inserted() == 1);
            assertThat(sandbox.load().steps()).noneMatch(step -> step.reads().contains("reconciles"));
            first.commit();
        }

        sandbox.load();

        assertThat(rows("o")).isEqualTo(rows("batches")).hasSize(6);
    }

    @Test
    void aGapFarBelowTheWatermarkIsWatchedToo() {
        engine.assume(Feature.MANY_ROWS);
        erp.execute("create table o as select g as id, 1 as n from generate_series(1, 400000) g where g <> 17");
        sandbox.project("bronze/o.yaml", table("o") + MERGE + "extract: {cursor: id}")
                .load();
        erp.execute("insert into o values (17, 2)");

        assertThat(sandbox.load().steps().get(0).rows().inserted()).isEqualTo(1);
    }

    @Test
    void fourWritersLoseNoRowWhileLoadsRun() throws Exception {
        erp.execute("create table o (id bigserial primary key, n int)");
        sandbox.project("bronze/o.yaml", table("o") + "write: append\nkey: [id]\nextract: {cursor: id}")
                .project(
                        "silver/o.sql", "/*---\n" + MERGE + "extract: {cursor: id}\n---*/\nselect id, n from bronze.o");
        AtomicBoolean isOver = new AtomicBoolean();
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<Integer>> writers = IntStream.range(0, 4)
                .mapToObj(seed -> pool.submit(() -> write(new Random(seed), isOver)))
                .toList();
        try {
            for (int i = 0; i < 15; i++) {
                sandbox.load();
            }
        } finally {
            isOver.set(true);
            pool.shutdown();
        }
        int committed = 0;
        for (Future<Integer> writer : writers) {
            committed += writer.get();
        }

        sandbox.load();

        String expected = committed + "|" + erp.value("select sum(id) from o");
        assertThat(List.of("bronze.o", "silver.o"))
                .allSatisfy(table -> assertThat(sandbox.value("select count(*), sum(id) from " + table))
                        .isEqualTo(expected));
    }

    /** Holds each transaction open for a while, and rolls some back. Returns how many rows it committed. */
    private int write(Random random, AtomicBoolean isOver) throws SQLException {
        int committed = 0;
        try (Connection connection = erp.connect();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            while (!isOver.get()) {
                int rows = statement.executeUpdate(
                        "insert into o (n) select 1 from generate_series(0, " + random.nextInt(4) + ")");
                statement.execute(
                        "select pg_sleep(" + (random.nextInt(20) == 0 ? 0.5 : random.nextInt(30) / 1000.0) + ")");
                if (random.nextInt(8) == 0) {
                    connection.rollback();
                } else {
                    connection.commit();
                    committed += rows;
                }
            }
        }
        return committed;
    }
}
