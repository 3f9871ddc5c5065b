package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reconciling together with views, chains of models, params, renames and tables that users made. */
class ReconcilingCombinationsTest extends EngineSuite {
    private static final String FILE = "source: {file: o.csv}\ncolumns: {id: int, day: date, n: int}\n";
    private static final String MERGE = "write: merge\nkey: [id]\n";
    private static final String BY_DAY = "extract: {cursor: day}\n";
    private static final String VIEW = "write: view\n";

    /** Each row is its id, its day in January, and a number. */
    private Sandbox file(String... rows) {
        return sandbox.data(
                "o.csv",
                Stream.of(rows)
                        .map(row -> row.replaceFirst(",", ",2026-01-"))
                        .collect(joining("\n", "id,day,n\n", "\n")));
    }

    private List<String> rows(String table) {
        return sandbox.rows("select id, n from " + table + " order by id, n");
    }

    private void model(String name, String keys, String sql) {
        sandbox.project("silver/" + name + ".sql", "/*---\n" + keys + "---*/\n" + sql);
    }

    private static RunRequest with(String param, int value) {
        return RunRequest.EVERYTHING.withParams(Map.of(param, String.valueOf(value)));
    }

    @Test
    void aParamInsideAViewPicksTheRowsOfTheModelsAboveIt() {
        engine.assumeRealServerFor("ALTER VIEW");
        sandbox.project("smelter.yaml", "params: {n: int}").project("bronze/o.yaml", FILE + MERGE);
        model("picked", VIEW, "select id, day, n from bronze.o where n = @n");
        model("above", VIEW, "select * from silver.picked");
        model("m", MERGE + BY_DAY + "missing: delete\n", "select * from silver.above");
        file("1,01,2", "2,02,2", "3,03,1").load(with("n", 1));

        sandbox.load(with("n", 2));

        assertThat(rows("silver.m")).containsExactly("1|2", "2|2", "3|1");
        assertThat(step(sandbox.load(with("n", 2)), "silver.m").reads()).doesNotContain("reconciles");
    }

    @Test
    void aReplacedInputIsNoticedThroughViews() {
        sandbox.project("bronze/o.yaml", FILE);
        model("v", VIEW, "select id, day, n from bronze.o");
        model("above", VIEW, "select * from silver.v");
        model("m", MERGE + BY_DAY, "select * from silver.above");
        file("1,01,1", "2,05,1").load();

        file("1,01,2", "2,05,1", "3,02,1").load();

        assertThat(rows("silver.m")).containsExactly("1|2", "2|1", "3|1");
    }

    @Test
    void olderRowsAreNoticedThroughModelsThatPassThemOn() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY);
        model("stamped", MERGE + "extract: {cursor: _load_id}\n", "select * from bronze.o");
        model("whole", MERGE, "select * from silver.stamped");
        model("m", MERGE + BY_DAY, "select * from silver.whole");
        file("1,05,1").load();
        assertThat(step(file("1,05,1", "2,06,1").load(), "silver.m").reads()).doesNotContain("reconciles");

        file("1,05,1", "2,06,1", "3,02,1").load();

        assertThat(rows("silver.m")).containsExactly("1|1", "2|1", "3|1");
    }

    @Test
    void anInputCountsThoughItIsLookedUpToo() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY + "surrogate_key: sk");
        model(
                "m",
                MERGE + BY_DAY + "lookups:\n  o_key: {table: bronze.o, match: {id: id}}\n",
                "select id, day, n from bronze.o where sk > 0");
        file("1,05,1").load();

        file("1,05,1", "2,02,1").load();

        assertThat(rows("silver.m")).containsExactly("1|1", "2|1");
    }

    @Test
    void theClockAndTablesOutsideTheProjectHideNoCorrectedValue() {
        sandbox.project("bronze/o.yaml", FILE).execute("create schema own");
        sandbox.execute("create table own.factor (f int)", "insert into own.factor values (1)");
        model("clock", MERGE + BY_DAY, "select id, day, n, current_timestamp as seen from bronze.o");
        model("outside", MERGE + BY_DAY, "select o.id, o.day, o.n * f.f as n from bronze.o o cross join own.factor f");
        model(
                "unknown",
                MERGE + BY_DAY,
                "select id, day, "
                        + sql("list_transform([n], lambda x: x)[1]", "n + @@nestlevel * 0", "n + pg_trigger_depth()")
                        + " as n from bronze.o");
        file("1,01,1", "2,02,1", "3,05,1").load();
        String untouched = sandbox.value("select _load_id from silver.clock where id = 2");

        file("1,01,2", "2,02,1", "3,05,1").load();

        assertThat(List.of("silver.clock", "silver.outside", "silver.unknown"))
                .allSatisfy(table -> assertThat(rows(table)).as(table).containsExactly("1|2", "2|1", "3|1"));
        assertThat(sandbox.value("select _load_id from silver.clock where id = 2"))
                .isEqualTo(untouched);
    }

    @Test
    void aComputedValueStaysWhenAnotherParamPicksOtherRows() {
        sandbox.project("smelter.yaml", "params: {top: int, batch: int}").project("bronze/o.yaml", FILE + MERGE);
        model("m", MERGE + BY_DAY, "select id, day, @batch as n from bronze.o o where o.n <= @top");
        file("1,01,1", "2,02,2", "3,05,1").load(RunRequest.EVERYTHING.withParams(Map.of("top", "1", "batch", "7")));

        sandbox.load(RunRequest.EVERYTHING.withParams(Map.of("top", "2", "batch", "8")));

        assertThat(rows("silver.m")).containsExactly("1|7", "2|8", "3|8");
    }

    @Test
    void aParamThatChangesDailyDoesNotPutOffDeletesForGood() {
        sandbox.project("smelter.yaml", "params: {top: int}")
                .project("bronze/o.yaml", FILE + MERGE + "missing: delete");
        model(
                "m",
                MERGE + "missing: delete\nextract: {cursor: day, reconcile: {deletes: true}}\n",
                "select * from bronze.o where n <= @top");
        file("1,01,1", "2,02,1", "3,05,1").load(with("top", 1));
        sandbox.clock().advance(Duration.ofHours(12));
        file("2,02,1", "3,05,1").load(with("top", 2));
        assertThat(rows("silver.m")).hasSize(3);
        sandbox.clock().advance(Duration.ofHours(12));

        sandbox.load(with("top", 3));

        assertThat(rows("silver.m")).containsExactly("2|1", "3|1");
    }

    @Test
    void aKeylessAppendSaysThatANewParamLeavesItsLoadedFilesAlone() {
        sandbox.project("smelter.yaml", "params: {n: int}")
                .project("bronze/o.yaml", FILE + "write: append\nwhere: n = @n");
        file("1,01,1", "2,02,2").load(with("n", 1));

        Run run = sandbox.load(with("n", 2));

        assertThat(rows("bronze.o")).containsExactly("1|1");
        assertThat(step(run, "bronze.o").warnings()).anyMatch(warning -> warning.contains("were not read again"));
    }

    @Test
    void aWindowOfDailyTotalsFollowsALateRow() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY);
        model("m", BY_DAY + "write: window\n", "select day, min(id) as id, sum(n) as n from bronze.o group by day");
        file("1,01,1", "2,02,1", "3,05,1").load();

        file("1,01,1", "2,02,1", "3,05,1", "4,02,10").load();

        assertThat(rows("silver.m")).containsExactly("1|1", "2|11", "3|1");
    }

    @Test
    void aWindowOverADeliveryKeepsTheRowsOfItsEarlierDeliveries() {
        sandbox.project("bronze/o.yaml", FILE);
        model("m", BY_DAY + "write: window\nmissing: keep\n", "select * from bronze.o");
        file("1,01,1", "2,02,1", "3,05,1").load();

        file("4,02,1", "3,05,1").load();

        assertThat(rows("silver.m")).contains("1|1", "2|1", "3|1");
    }

    @Test
    void theLoadThatRenamesATableKnowsItsSkippedRowsAndItsRejects() {
        String definition = FILE + MERGE + BY_DAY + "max_rejects: 1\n";
        sandbox.project("bronze/o.yaml", definition);
        file("1,01,x", "2,03,1").load();
        sandbox.smelter().watermarks().move("bronze.o", "2026-01-08", null);
        sandbox.delete("project/bronze/o.yaml").project("bronze/p.yaml", definition + "renamed_from: bronze.o");

        file("1,01,x", "2,03,1", "3,05,1", "4,09,1", "5,09,y").load();
        file("1,01,x", "2,03,1", "3,05,1", "4,09,1", "5,09,y", "6,10,z").load();

        assertThat(rows("bronze.p")).containsExactly("2|1", "4|1");
    }

    @Test
    void aStaleDeliveryUndoesNothingThoughTheCursorIsNotStored() {
        sandbox.project("bronze/o.yaml", FILE.replace("date", "{type: date, store: false}") + MERGE + BY_DAY);
        file("1,05,2", "2,09,1").load();

        file("1,04,1", "3,01,1").load();

        assertThat(rows("bronze.o")).containsExactly("1|2", "2|1", "3|1");
    }

    @Test
    void aModelOfAMergeFollowsADateThatIsCorrectedBackwards() {
        sandbox.project("bronze/o.yaml", FILE + MERGE + BY_DAY);
        model("m", MERGE + BY_DAY + "missing: keep\n", "select * from bronze.o where n < 9");
        file("1,05,1", "2,06,1", "3,09,1").load();

        file("1,04,2", "2,06,9", "3,09,1").load();

        assertThat(rows("silver.m")).containsExactly("1|2", "2|1", "3|1");
    }

    @Test
    void aUsersTableMayStoreTheCursorInAWiderType() {
        sandbox.execute("create schema own");
        sandbox.execute("create table own.o (id bigint, day " + sql("timestamp", "datetime2") + ", n int)")
                .project(
                        "bronze/o.yaml",
                        FILE + MERGE + "target: own.o\nextract: {cursor: day, reconcile: {from: 2026-01-02}}");
        file("1,03,1", "2,09,1").load();

        file("1,03,2", "2,09,1", "3,02,1", "4,01,1").load();

        assertThat(rows("own.o")).containsExactly("1|2", "2|1", "3|1");
    }
}
