package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.SourceDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A database's value that its type cannot hold in the warehouse meets the same rules as a file's. */
class InvalidDatabaseValuesTest extends PostgresSuite {
    private static final String BY_SEEN = "write: merge\nkey: [id]\nextract: {cursor: seen}\n";
    private static final RunRequest RECONCILE =
            RunRequest.EVERYTHING.with().reconcile(true).build();

    @Test
    void eachIsARejectOrNullOrText() {
        String years = "is not within the years 1 to 9999";
        String unstated = "does not fit decimal(38,10) (declare the column's type under 'columns')";
        List<List<String>> cases = List.of(
                List.of("timestamp", "infinity", years),
                List.of("timestamptz", "-infinity", years),
                List.of("date", "0044-03-15 BC", years),
                List.of("date", "10000-01-01", years),
                List.of("time", "24:00:00", "is not a time of day"),
                List.of("numeric(5,2)", "NaN", "is not a number that fits decimal(5,2) without rounding"),
                List.of("numeric", "Infinity", unstated),
                List.of("numeric", "0.33333333333", unstated));
        List<String> names =
                IntStream.range(0, cases.size()).mapToObj(i -> "c" + i).toList();
        erp.execute("create table t as select 99 as id");
        for (int i = 0; i < cases.size(); i++) {
            erp.execute("alter table t add c%d %s; insert into t (id, c%1$d) values (%1$d, '%s')"
                    .formatted(i, cases.get(i).get(0), cases.get(i).get(1)));
        }
        Function<String, String> each = rule -> table("t")
                + IntStream.range(0, cases.size())
                        .mapToObj(i -> "c" + i + ": "
                                + rule.formatted(cases.get(i).get(0).replaceFirst("numeric$", "numeric(9,2)")))
                        .collect(joining(", ", "columns: {", "}"));
        sandbox.project("bronze/rejected.yaml", table("t") + "max_rejects: 8")
                .project("bronze/nulled.yaml", each.apply("{type: '%s', on_invalid: set_null}"))
                .project("bronze/texts.yaml", each.apply("text"));

        Run run = sandbox.load();

        assertThat(storedRejects(run, "bronze.rejected"))
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, cases.size())
                        .mapToObj(i -> "c" + i + "|" + cases.get(i).get(1) + "|"
                                + cases.get(i).get(2))
                        .toList());
        assertThat(sandbox.rows("select id from bronze.rejected")).containsExactly("99");
        assertThat(sandbox.value("select row_data from etl.rejects where column_name = 'c0'"))
                .contains("\"id\":0", "\"c0\":\"infinity\"");
        assertThat(sandbox.rows("select " + String.join(", ", names) + " from bronze.nulled"))
                .hasSize(9)
                .allMatch(row -> row.matches("(null\\|?)+"));
        assertThat(sandbox.rows("select coalesce(" + String.join(", ", names)
                        + ") from bronze.texts where id < 99 order by id"))
                .isEqualTo(cases.stream().map(one -> one.get(1)).toList());
    }

    @Test
    void rulesTreatItAsTheyTreatAParquetFiles(@TempDir Path folder) {
        String rows =
                "select id, cast(v as timestamp) as v from (values (1, 'infinity'), (2, '-infinity'), (3, '2020-01-01 00:00:00'), (4, null)) t (id, v)";
        Path file = sandbox.data("readme.txt", "").options().data().resolve("t.parquet");
        new SourceDatabase("jdbc:duckdb:" + folder.resolve("scratch.db"))
                .execute("copy (" + rows + ") to '" + file + "'");
        List<String> rules = List.of(
                "{type: date}",
                "{null_if: [Infinity]}",
                "{type: timestamp, map: {infinity: '9999-12-31 00:00:00'}, on_invalid: set_null}",
                "{default: '2000-01-01 00:00:00'}",
                "{type: timestamp, on_invalid: set_null, default: '2000-01-01 00:00:00'}",
                "{type: timestamp, on_invalid: set_null, required: true}",
                "{type: text(8), on_invalid: set_null}");
        for (int i = 0; i < rules.size(); i++) {
            String rest = "max_rejects: 100%\ncolumns: {v: " + rules.get(i) + "}";
            sandbox.project("bronze/d" + i + ".yaml", query(rows) + rest)
                    .project("bronze/f" + i + ".yaml", "source: {file: t.parquet}\n" + rest);
        }

        sandbox.load();

        for (int i = 0; i < rules.size(); i++) {
            assertThat(sandbox.rows("select id, v from bronze.d" + i + " order by id"))
                    .as(rules.get(i))
                    .isEqualTo(sandbox.rows("select id, v from bronze.f" + i + " order by id"));
        }
        assertThat(sandbox.rows("select v from bronze.d2 where id < 3 order by id"))
                .containsExactly("9999-12-31T00:00:00", "null");
    }

    @Test
    void aMaskedOrUnloadedValueShowsInNoReject() {
        sandbox.project(
                "bronze/t.yaml",
                query("select 1 as id, date '12345-01-01' as born, date '23456-01-01' as hidden")
                        + "max_rejects: 1\ncolumns: {id: int, born: {mask: last4}}");

        Run run = sandbox.load();

        assertThat(storedRejects(run, "bronze.t")).containsExactly("born|(masked)|is not within the years 1 to 9999");
        assertThat(sandbox.value("select row_data from etl.rejects"))
                .contains("(masked)")
                .doesNotContain("2345");
    }

    @Test
    void anInvalidCursorMovesNoWatermarkAndIsInEveryRange() {
        erp.execute(
                "create table o (id int, n int, seen timestamp)",
                "insert into o values (1, 1, '2020-01-05'), (2, 1, 'infinity')");
        sandbox.project("bronze/strict.yaml", table("o") + BY_SEEN + "max_rejects: 1");
        assertThat(sandbox.load().steps()).map(Step::watermark).containsOnly("2020-01-05T00:00:00");
        erp.execute("insert into o values (3, 1, '-infinity'), (4, 1, '2020-01-06')");

        Run second = sandbox.load();

        assertThat(second.steps()).map(Step::watermark).containsOnly("2020-01-06T00:00:00");
        assertThat(storedRejects(second, "bronze.strict")).anyMatch(reject -> reject.startsWith("seen|-infinity|"));
        sandbox.load(RECONCILE);
        assertThat(rows("strict")).containsExactly("1|1", "4|1");
    }

    @Test
    void reconcilingKeepsTheKeyOfARejectAndLoadsItsCorrection() {
        erp.execute(
                "create table o (id int, n int, seen timestamp, due date)",
                "insert into o values (1, 1, '2020-01-01', null), (2, 1, '2020-01-09', null)");
        sandbox.project("bronze/o.yaml", table("o") + BY_SEEN + "missing: delete\nmax_rejects: 2")
                .load();
        erp.execute(
                "update o set n = 2, seen = '2020-01-02', due = 'infinity' where id = 1",
                "insert into o values (3, 1, '2020-01-03', 'infinity'), (4, 1, '2020-01-03', null)");

        assertThat(storedRejects(sandbox.load(RECONCILE), "bronze.o"))
                .hasSize(2)
                .allMatch(reject -> reject.startsWith("due|infinity|"));
        assertThat(rows("o")).containsExactly("1|1", "2|1", "4|1");

        erp.execute("update o set due = null");
        sandbox.load(RECONCILE);
        assertThat(rows("o")).containsExactly("1|2", "2|1", "3|1", "4|1");
    }

    @Test
    void aDeclaredCursorWithNoPrecisionReconciles() {
        erp.execute("create table o (id int, n int, seen numeric)", "insert into o values (1, 1, 9), (2, 1, 100)");
        sandbox.project("bronze/o.yaml", table("o") + BY_SEEN + "max_rejects: 1\ncolumns: {seen: bigint}")
                .load();
        erp.execute("insert into o values (3, 1, 20), (4, 1, 'NaN'), (5, 1, 1000)");

        sandbox.load(RECONCILE);

        assertThat(rows("o")).containsExactly("1|1", "2|1", "3|1", "5|1");
    }
}
