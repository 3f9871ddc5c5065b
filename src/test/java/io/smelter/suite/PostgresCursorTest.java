package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.PublicData;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Cursors that PostgreSQL filters by, and sources that change their shape. */
class PostgresCursorTest extends PostgresSuite {
    private static final String MERGE = "write: merge\nkey: [id]\n";
    private static final String BY_SEEN = MERGE + "extract: {cursor: seen}\n";

    @BeforeEach
    void orders() {
        erp.execute(
                "create table o (id int primary key, n int, seen timestamp)",
                "insert into o values (1, 1, '2020-01-01 09:00'), (2, 1, '2020-01-01 10:00')");
        sandbox.project("bronze/o.yaml", table("o") + BY_SEEN);
    }

    private static RunRequest.Builder options() {
        return RunRequest.EVERYTHING.with();
    }

    @Test
    void tiesLateCommitsNullsAndFutureRowsAllLoad() throws SQLException {
        erp.execute("create view v as select id, n, seen at time zone 'Asia/Tokyo' as zoned, seen::date as day from o");
        sandbox.project("bronze/zoned.yaml", table("v") + MERGE + "extract: {cursor: zoned}")
                .project("bronze/daily.yaml", table("v") + MERGE + "extract: {cursor: day}");
        try (Connection slow = erp.begin("insert into o values (3, 1, '2020-01-01 09:59')")) {
            sandbox.load();
            slow.commit();
        }
        erp.execute("insert into o values (4, 1, '2020-01-01 10:00'), (5, 1, null), (6, 1, '2099-01-01')");

        Run run = sandbox.load();

        assertThat(run.steps()).allMatch(step -> step.rows().inserted() == 4);
        assertThat(run.steps())
                .map(Step::watermark)
                .containsExactlyInAnyOrder("2020-01-01T10:00:00", "2020-01-01T01:00:00Z", "2020-01-01");
        erp.execute(
                "insert into o values (7, 1, current_date + 1), (8, 1, '2020-01-02')",
                "update o set n = 2 where id = 5");
        assertThat(sandbox.load().steps())
                .allMatch(step -> step.rows().inserted() == 2 && step.rows().updated() == 1);
    }

    @Test
    void numbersOfEveryKindAreCursors() {
        erp.execute("create view v as select id, n, id::numeric as loose, id::numeric(6,2) as fixed from o");
        Map<String, String> cursors = Map.of(
                "whole",
                "{cursor: id}",
                "loose",
                "{cursor: loose}",
                "fixed",
                "{cursor: fixed}",
                "loose_int",
                "{cursor: loose}\ncolumns: {loose: int}",
                "fixed_int",
                "{cursor: fixed}\ncolumns: {fixed: int}");
        cursors.forEach((name, extract) ->
                sandbox.project("silver/" + name + ".yaml", table("v") + MERGE + "extract: " + extract));
        sandbox.load("silver");
        erp.execute("insert into o values (10, 1, null)");

        assertThat(sandbox.load("silver").steps()).hasSize(5).allSatisfy(step -> {
            assertThat(step.rows()).isEqualTo(new RowCounts(2, 1, 0, 1, 0, 0, 0, 0, 0));
            assertThat(new BigDecimal(step.watermark())).isEqualByComparingTo("10");
        });
    }

    @Test
    void theSourceFiltersTablesAndQueries() {
        erp.execute("create view v as select id, 100 / n as n, seen from o");
        sandbox.project(
                        "smelter.yaml",
                        erp.settings()
                                + "params: {skip: {type: int, default: 4}, word: {type: text, default: \"it's\"}}")
                .project("bronze/o.yaml", table("v") + BY_SEEN)
                .project("bronze/plain.yaml", query("""
                        with kept as (select * from v where id <> @skip and '{"it''s": 1}'::jsonb ? @word)
                        select * from kept order by id; -- which?""") + BY_SEEN)
                .project(
                        "bronze/marked.yaml",
                        query("select * from v where seen > @watermark and id <> @skip") + MERGE
                                + "extract: {cursor: seen, lookback: 0}")
                .project(
                        "bronze/shifted.yaml",
                        query("select * from v where seen - interval '1s' > @watermark - interval '1s'") + BY_SEEN
                                + "columns: {seen: timestamp}")
                .load();
        // Row 1 can no longer be read at all.
        erp.execute(
                "update o set n = 0 where id = 1",
                "insert into o values (3, 2, '2020-01-01 10:00'), (4, 4, '2020-01-02')");

        sandbox.load();

        assertThat(List.of(rows("o"), rows("shifted"))).containsOnly(List.of("1|100", "2|100", "3|50", "4|25"));
        assertThat(List.of(rows("plain"), rows("marked"))).containsOnly(List.of("1|100", "2|100", "3|50"));
        assertThat(sandbox.run(options().fullRefresh(true).build()).steps())
                .allMatch(step -> step.error().contains("division by zero"));
    }

    @Test
    void rowsThatAllShareOneStampLoadOnce() throws IOException {
        erp.execute(
                "create table customer (id int, account text, seen timestamp(3))",
                Files.readAllLines(PublicData.folder("adventureworks").resolve("Customer.csv")).stream()
                        .map(line -> line.split("\t", -1))
                        .map(fields -> "(%s, '%s', '%s')".formatted(fields[0], fields[4], fields[6]))
                        .collect(joining(", ", "insert into customer values ", "")));
        sandbox.project("bronze/o.yaml", table("customer") + MERGE + "extract: {cursor: seen, lookback: 0}");
        assertThat(step(sandbox.load(), "bronze.o").watermark()).isEqualTo("2014-09-12T11:15:07.263");

        assertThat(step(sandbox.load(), "bronze.o").rows()).isEqualTo(new RowCounts(19820, 0, 0, 19820, 0, 0, 0, 0, 0));
    }

    @Test
    void aBackfillReadsItsRangeAndAWindowReplacesIt() {
        sandbox.project("bronze/w.yaml", table("o") + "write: window\nextract: {cursor: seen}")
                .load();
        erp.execute(
                "update o set n = 2",
                "insert into o values (3, 1, '2020-01-01 08:00'), (4, 1, '2020-01-01 09:30'), (5, 1, '2020-02-01')");

        Run backfill = sandbox.load(
                options().range("2020-01-01T08:00", "2020-01-01T09:30").build());

        assertThat(backfill.steps()).map(Step::watermark).containsOnly("2020-01-01T10:00:00");
        assertThat(List.of(rows("o"), rows("w"))).containsOnly(List.of("1|2", "2|1", "3|1"));
        erp.execute("delete from o where id = 2");
        sandbox.load();
        assertThat(rows("w")).containsExactly("1|2", "3|1", "5|1");
    }

    @Test
    void aRowThatLeavesTheFilterIsDeletedAndAFailedLoadLeavesNoTrace() {
        sandbox.project(
                        "bronze/o.yaml",
                        table("o") + BY_SEEN + "where: n < 10\nmissing: delete\nchecks: [{expect: n > 0}]")
                .load();
        erp.execute(
                "update o set n = 10, seen = '2020-02-01' where id = 1", "insert into o values (3, 0, '2020-03-01')");

        assertThat(step(sandbox.run(), "bronze.o").watermark()).isEqualTo("2020-01-01T10:00:00");

        assertThat(rows("o")).containsExactly("1|1", "2|1");
        erp.execute("update o set n = 3 where id = 3", "delete from o where id = 2");
        sandbox.load();
        assertThat(rows("o")).containsExactly("2|1", "3|3");
        sandbox.load(options().fullRefresh(true).build());
        assertThat(rows("o")).containsExactly("3|3");
    }

    @Test
    void columnsMayComeWidenMoveAndGo() {
        sandbox.project("silver/w.yaml", table("o") + "write: window\nextract: {cursor: seen}")
                .load();
        erp.execute("alter table o add code varchar(2) default 'ab', add price numeric(4,1) default 1.5");
        assertThat(step(sandbox.load(), "silver.w").warnings()).anyMatch(text -> text.contains("null in code, price"));
        assertThat(sandbox.rows("select code, price from bronze.o")).containsExactly("ab|1.5", "ab|1.5");

        erp.execute(
                "alter table o alter n type bigint, alter code type varchar(9), alter price type numeric(9,3)",
                "insert into o values (3, 5000000000, '2020-02-01', 'abcdefghi', 123456.789)");
        assertThat(step(sandbox.load("bronze"), "bronze.o").rows().read()).isEqualTo(2);
        assertThat(sandbox.value("select n, code, price from bronze.o where id = 3"))
                .isEqualTo("5000000000|abcdefghi|123456.789");

        erp.execute(
                "alter table o rename seen to changed",
                "alter table o drop code",
                "insert into o values (4, 4, '2020-03-01', 1)");
        assertThat(sandbox.failure("bronze")).contains("no column 'seen' for the cursor");
        String renamed = table("o") + BY_SEEN + "columns: {seen: {from: changed}}\n";
        assertThat(sandbox.project("bronze/o.yaml", renamed).failure("bronze")).contains("'code'", "retired");
        sandbox.project("bronze/o.yaml", renamed + "retired: [code]").load("bronze");
        assertThat(sandbox.rows("select code from bronze.o order by id"))
                .containsExactly("ab", "ab", "abcdefghi", "null");
        assertThat(step(sandbox.load("bronze"), "bronze.o").rows().read()).isOne();
    }
}
