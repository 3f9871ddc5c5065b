package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Cursor tables that compare themselves with a file or a model, and load what the cursor has missed. */
class ReconcilingTest extends EngineSuite {
    private static final String FILE = "source: {file: o.csv}\ncolumns: {id: int, day: date, n: int}\n";
    private static final String MERGE = "write: merge\nkey: [id]\n";
    private static final String BY_DAY = "extract: {cursor: day}\n";
    private static final RunRequest RECONCILE =
            RunRequest.EVERYTHING.with().reconcile(true).build();

    /** Each row is its id, its day in January, and a number. */
    private Sandbox file(String... rows) {
        return sandbox.data(
                "o.csv",
                Stream.of(rows)
                        .map(row -> row.replaceFirst(",", ",2026-01-"))
                        .collect(joining("\n", "id,day,n\n", "\n")));
    }

    private Step load(String... rows) {
        return step(file(rows).load(), "bronze.o");
    }

    private List<String> rows(String table) {
        return sandbox.rows("select id, n from " + table + " order by id, n");
    }

    private void model(String name, String keys, String sql) {
        sandbox.project("silver/" + name + ".sql", "/*---\n" + keys + "---*/\n" + sql);
    }

    @Test
    void aFileGivesItsLateAndItsCorrectedRowsAtTheNextLoad() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY);
        load("1,03,1", "2,04,1", "3,09,1");

        Step step = load("1,03,2", "2,04,1", "3,09,1", "4,02,1");

        assertThat(rows("bronze.o")).containsExactly("1|2", "2|1", "3|1", "4|1");
        assertThat(step.rows()).isEqualTo(new RowCounts(3, 1, 1, 1, 0, 0, 0, 0, 0));
        assertThat(step.reads()).contains("reconciles", "found 2 rows behind the watermark");
        assertThat(step.watermark()).isEqualTo("2026-01-09");
        assertThat(step(sandbox.load(), "bronze.o").reads()).isEqualTo("from the watermark 2026-01-09");
    }

    @Test
    void neverOptsOutAndFromKeepsAPurgedRangeOut() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + "extract: {cursor: day, reconcile: never}")
                .project("bronze/purged.yaml", FILE + MERGE + "extract: {cursor: day, reconcile: {from: 2026-01-05}}");
        load("1,03,1", "2,06,1", "3,09,1");
        sandbox.execute("delete from bronze.purged where id < 3");

        load("1,03,1", "2,06,1", "3,09,1", "4,02,1");

        assertThat(rows("bronze.o")).containsExactly("1|1", "2|1", "3|1");
        assertThat(rows("bronze.purged")).containsExactly("2|1", "3|1");
        sandbox.load(RECONCILE);
        assertThat(rows("bronze.o")).containsExactly("1|1", "2|1", "3|1", "4|1");
        assertThat(rows("bronze.purged")).containsExactly("2|1", "3|1");
    }

    @Test
    void itDeletesOnlyWhenTheDefinitionOrTheRunSaysSo() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY + "missing: delete")
                .project("bronze/kept.yaml", FILE + MERGE + BY_DAY)
                .project(
                        "bronze/eager.yaml",
                        FILE + MERGE
                                + "missing: delete\nextract: {cursor: day, reconcile: {deletes: true, from: 2026-01-02}}");
        load("1,01,1", "2,04,1", "3,09,1");

        load("3,09,1");

        assertThat(rows("bronze.o")).hasSize(3);
        assertThat(rows("bronze.eager")).containsExactly("1|1", "3|1");
        assertThat(step(sandbox.load(RECONCILE), "bronze.o").rows().missing()).isEqualTo(2);
        assertThat(rows("bronze.o")).containsExactly("3|1");
        assertThat(rows("bronze.kept")).hasSize(3);
        assertThat(file().run(RECONCILE).error()).contains("would empty a table");
    }

    @Test
    void aRejectCountsOnceAndLoadsWhenItIsCorrected() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY + "max_rejects: 1");
        load("1,01,x", "2,02,1");
        load("1,01,x", "2,02,1", "y,03,1", "4,04,1");

        Step step = load("1,01,x", "2,02,1", "y,03,1", "4,04,1", "5,05,z");
        assertThat(step.rows().rejected()).isEqualTo(1);
        assertThat(load("1,01,7", "2,02,1", "3,03,1", "4,04,1", "5,05,z", "6,06,z")
                        .rows()
                        .rejected())
                .isEqualTo(2);

        assertThat(rows("bronze.o")).containsExactly("1|7", "2|1", "3|1", "4|1");
        assertThat(file("7,01,bad", "8,01,bad").failure()).contains("max_rejects is 1");
    }

    @Test
    void aStaleDeliveryUndoesNothingButAWholeExportWins() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY);
        load("1,05,2", "2,09,1");

        load("1,04,1");
        assertThat(rows("bronze.o")).containsExactly("1|2", "2|1");
        load("1,04,3", "2,09,1");
        assertThat(rows("bronze.o")).containsExactly("1|3", "2|1");
    }

    @Test
    void aReconcileThatDeletesWinsOverNewerStoredRows() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY + "latest_by: n\nmissing: delete");
        load("1,01,5", "1,02,9", "2,01,7", "2,09,3");
        load("1,01,5", "2,01,7", "2,09,3");
        assertThat(rows("bronze.o")).containsExactly("1|9", "2|7");

        sandbox.load(RECONCILE);

        assertThat(rows("bronze.o")).containsExactly("1|5", "2|7");
    }

    @Test
    void aLogIsComparedByEachKeysLastRow() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY + "deleted_when: n = 0\nwhere: n < 9")
                .project("bronze/first.yaml", FILE + BY_DAY + "write: append\nkey: [id]");
        String[] log = {"1,01,1", "1,02,2", "2,01,1", "2,03,0", "3,01,9", "4,01,1", "5,09,1"};
        load(log);

        Step step = load(Stream.concat(Stream.of(log), Stream.of("4,05,0", "6,01,1", "6,02,2"))
                .toArray(String[]::new));

        assertThat(rows("bronze.o")).containsExactly("1|2", "5|1", "6|2");
        assertThat(step.rows()).isEqualTo(new RowCounts(3, 1, 0, 1, 1, 0, 0, 0, 0));
        assertThat(rows("bronze.first")).containsExactly("1|1", "2|1", "3|9", "4|1", "5|1", "6|1");
    }

    @Test
    void aLateChangeBetweenTheStoredAndANewOneBecomesAVersion() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY + "changed_at: day\nscd: 2");
        load("1,01,1", "1,02,2", "2,08,1");

        Step step = load("1,01,1", "1,02,2", "2,08,1", "1,05,3", "1,09,4");

        assertThat(sandbox.rows("select n from bronze.o where id = 1 order by _valid_from"))
                .containsExactly("1", "2", "3", "4");
        assertThat(step.rows().superseded()).isZero();
    }

    @Test
    void aLateChangeBehindTheStoredVersionsAsksAsAFullReadWould() {
        String dimension = FILE + MERGE + BY_DAY + "changed_at: day\nscd: 2\n";
        sandbox.project("bronze/o.yaml", dimension);
        load("1,01,1", "1,03,1", "1,06,2", "2,08,1");
        assertThat(load("1,01,1", "1,02,1", "1,03,1", "1,06,2", "2,09,1").warnings())
                .isEmpty();

        assertThat(file("1,01,1", "1,03,1", "1,04,7", "1,06,2", "2,09,1").failure())
                .contains("late_changes: skip");
        sandbox.project("bronze/o.yaml", dimension + "late_changes: skip").load();
    }

    @Test
    void keysAreComparedAfterRulesAndMasks() {
        sandbox.variable("SMELTER_MASK_KEY", "0123456789abcdef0123456789abcdef")
                .project(
                        "bronze/o.yaml",
                        "source: {file: o.csv}\ncolumns: {id: {trim: true, case: upper, mask: hash}, day: date, n: int}\n"
                                + MERGE + BY_DAY);
        load("a,01,1", "b,09,1");

        assertThat(load(" A ,01,1", "b,09,1", "c,02,1").rows()).isEqualTo(new RowCounts(2, 1, 0, 1, 0, 0, 0, 0, 0));
    }

    @Test
    void rowsSkippedByMovingTheWatermarkStaySkipped() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY);
        load("1,03,1");
        sandbox.smelter().watermarks().move("bronze.o", "2026-01-08", null);

        load("1,03,1", "2,05,1", "3,09,1");
        file("1,03,1", "2,05,1", "3,09,1", "4,02,1").load(RECONCILE);

        assertThat(rows("bronze.o")).containsExactly("1|1", "3|1", "4|1");
        sandbox.load(RunRequest.EVERYTHING.with().fullRefresh(true).build());
        load("5,06,1");
        assertThat(rows("bronze.o")).hasSize(5);
    }

    @Test
    void aJsonKeyThatOldRecordsHaveLostFailsTheLoad() {
        sandbox.project("bronze/o.yaml", FILE.replace("csv", "jsonl") + MERGE + BY_DAY);
        String record = "{\"id\": %d, \"day\": \"2026-01-0%1$d\"%s}\n";
        sandbox.data("o.jsonl", record.formatted(1, ", \"n\": 5") + record.formatted(2, ""))
                .load();
        sandbox.data("o.jsonl", record.formatted(3, "")).load();

        assertThat(sandbox.data("o.jsonl", record.formatted(1, "") + record.formatted(3, ""))
                        .failure())
                .contains("gone from the records: 'n'");
    }

    @Test
    void aFilteredRowMovesNoWatermark() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + "extract: {cursor: n}\nwhere: id < 900");

        assertThat(load("1,01,1", "999,01,999999").watermark()).isEqualTo("1");
    }

    @Test
    void aModelReconcilesWhenItsInputIsReplacedOrHasHealedItself() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY).project("bronze/flushed.yaml", FILE);
        model("of_merge", MERGE + BY_DAY, "select id, day, n from bronze.o");
        model("of_flushed", MERGE + BY_DAY, "select id, day, n from bronze.flushed");
        load("1,05,1");
        assertThat(step(file("1,05,1", "2,06,1").load(), "silver.of_merge").reads())
                .doesNotContain("reconciles");

        Run run = file("1,05,2", "2,06,1", "3,02,1").load();

        assertThat(rows("silver.of_merge")).isEqualTo(rows("silver.of_flushed")).containsExactly("1|2", "2|1", "3|1");
        assertThat(step(run, "silver.of_flushed").reads()).contains("bronze.flushed was replaced");
    }

    @Test
    void aModelReconcilesOnceADayEvenIfNothingHasChangedSince() {
        sandbox.project("bronze/o.yaml", FILE + MERGE);
        model("m", MERGE + BY_DAY, "select id, day, n from bronze.o");
        load("1,05,1");
        load("1,05,1", "2,02,1");
        assertThat(rows("silver.m")).containsExactly("1|1");

        sandbox.clock().advance(Duration.ofHours(23));
        Run run = sandbox.load(RunRequest.EVERYTHING.with().onlyChanged(true).build());

        assertThat(rows("silver.m")).containsExactly("1|1", "2|1");
        assertThat(step(run, "silver.m").warnings())
                .containsExactly("Reconciling loaded 1 row that the cursor had missed.");
    }

    @Test
    void aModelLoadsALowerNumberAtItsNextRun() {
        sandbox.project("bronze/o.yaml", FILE + MERGE);
        model("m", MERGE + "extract: {cursor: id}\n", "select id, n from bronze.o");
        load("2,01,1", "5,01,1");

        load("2,01,1", "5,01,1", "3,01,1");
        Run run = file("2,01,1", "5,01,1", "3,01,1", "1,01,1").load();

        assertThat(rows("silver.m")).containsExactly("1|1", "2|1", "3|1", "5|1");
        assertThat(step(run, "silver.m").reads()).contains("committed late");
        assertThat(step(sandbox.load(), "silver.m").reads()).isEqualTo("from the watermark 5");
    }

    @Test
    void aNewValueOfAParamThatPicksRowsAddsThemAndDeletesNothing() {
        String picked = "missing: delete\nwhere: n = @n\n";
        sandbox.project("smelter.yaml", "params: {n: int}")
                .project("bronze/o.yaml", FILE + MERGE)
                .project("bronze/files.yaml", FILE + MERGE + "extract: new_files\nwhere: n = @n");
        model("by_day", MERGE + BY_DAY + picked, "select id, day, n from bronze.o");
        model(
                "by_load",
                MERGE + "extract: {cursor: _load_id}\nmissing: delete\n",
                "select * from bronze.o where n = @n");
        file("1,01,2", "2,02,2", "3,03,1").load(RunRequest.EVERYTHING.withParams(Map.of("n", "1")));

        for (int round = 0; round < 2; round++) {
            sandbox.load(RunRequest.EVERYTHING.withParams(Map.of("n", "2")));

            assertThat(List.of("bronze.files", "silver.by_day", "silver.by_load"))
                    .allSatisfy(table -> assertThat(rows(table)).as(table).containsExactly("1|2", "2|2", "3|1"));
        }
    }

    @Test
    void aParamThatOnlyComputesAValueAppliesToTheRowsThatAreRead() {
        sandbox.project("smelter.yaml", "params: {batch: int}").project("bronze/o.yaml", FILE);
        model("m", MERGE + BY_DAY, "select id, day, @batch as n, o.n as own from bronze.o o");
        file("1,01,1", "2,02,1", "3,05,1").load(RunRequest.EVERYTHING.withParams(Map.of("batch", "7")));

        file("1,01,1", "2,02,2", "3,05,1", "4,03,1").load(RunRequest.EVERYTHING.withParams(Map.of("batch", "8")));

        assertThat(rows("silver.m")).containsExactly("1|7", "2|8", "3|8", "4|8");
    }

    @Test
    void aWindowTakesLateRowsAndLosesNoOthers() {
        String window = FILE + BY_DAY + "write: window\nmissing: keep\n";
        sandbox.project("bronze/o.yaml", window).project("bronze/keyed.yaml", window + "key: [id]");
        load("1,01,1", "2,02,1", "3,03,1", "4,09,1");

        Step step = load("2,02,1", "5,02,1", "6,03,1", "7,04,1", "4,09,1");

        assertThat(rows("bronze.keyed")).containsExactly("1|1", "2|1", "3|1", "4|1", "5|1", "6|1", "7|1");
        assertThat(rows("bronze.o")).containsExactly("1|1", "2|1", "3|1", "4|1", "5|1", "7|1");
        assertThat(step.warnings()).anyMatch(warning -> warning.contains("at 1 of the cursor's values"));
    }
}
