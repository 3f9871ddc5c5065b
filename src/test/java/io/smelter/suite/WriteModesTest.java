package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine.Feature;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code merge}, {@code append} and {@code window}, with deletes and new files. */
class WriteModesTest extends EngineSuite {
    private static final String COLUMNS = "columns: {id: int, name: text(20)}\n";

    private Sandbox defined(String glob, String rules) {
        return sandbox.project("bronze/t.yaml", "source: {file: " + glob + "}\n" + rules);
    }

    private Step load(String csv) {
        return step(sandbox.data("t.csv", csv).load(), "bronze.t");
    }

    private Step load() {
        return step(sandbox.load(), "bronze.t");
    }

    private List<String> rows() {
        return sandbox.rows("select id, name from bronze.t order by id, name");
    }

    @Test
    void aMergeTouchesOnlyRowsThatDifferAndSaysWhatIsMissing() {
        defined("t.csv", COLUMNS + "write: merge\nkey: [id]");
        load("id,name\n1,Smith\n2,Smith\n3,Smith\n4,\n5,gone\n");

        Step step = load("id,name\n1,Smith\n2,SMITH\n3,Smith \n4,\n6,new\n");

        assertThat(step.rows()).isEqualTo(new RowCounts(5, 1, 2, 2, 0, 0, 0, 0, 1));
        assertThat(step.warnings()).singleElement().asString().contains("1 stored key is no longer in the source");
        assertThat(rows()).containsExactly("1|Smith", "2|SMITH", "3|Smith ", "4|null", "5|gone", "6|new");
        assertThat(sandbox.rows(
                        "select id from bronze.t where _load_id = (select max(_load_id) from bronze.t) order by id"))
                .containsExactly("2", "3", "6");
    }

    @Test
    void aWideMergeWritesEachColumnThatDiffersInAnyRow() {
        Random random = new Random(9);
        int[][] cells = new int[3][40];
        String header = IntStream.range(0, 40).mapToObj(i -> ",c" + i).collect(joining("", "id", "\n"));
        defined("t.csv", "write: merge\nkey: [id]");

        for (int round = 0; round < 4; round++) {
            for (int change = 0; change < 4; change++) {
                cells[random.nextInt(3)][random.nextInt(40)]++;
            }
            List<String> lines = IntStream.range(0, 3)
                    .mapToObj(id -> Arrays.stream(cells[id])
                            .mapToObj(cell -> "," + cell)
                            .collect(joining("", "" + id, "")))
                    .toList();
            load(header + String.join("\n", lines));

            assertThat(sandbox.rows("select " + header + " from bronze.t order by id"))
                    .isEqualTo(
                            lines.stream().map(line -> line.replace(',', '|')).toList());
        }
    }

    @Test
    void aLargeTablesRowCountFollowsSmallLoads() {
        engine.assume(Feature.MANY_ROWS);
        String rows = """
                source: {file: 'in/*.csv'}
                columns: {id: int, name: %s, gone: boolean}
                extract: new_files
                """;
        String merge = "write: merge\nkey: [id]\ndeleted_when: gone\n";
        Map<String, String> definitions = Map.of(
                "appended", rows.formatted("text") + "write: append",
                "merged", rows.formatted("text") + merge,
                "flagged", rows.formatted("text") + merge + "deletes: flag",
                "versioned", rows.formatted("{scd: 2}") + merge + "surrogate_key: k");
        definitions.forEach((name, definition) -> sandbox.project("bronze/" + name + ".yaml", definition));
        String all = IntStream.range(0, 110_000).mapToObj(id -> id + ",a,0\n").collect(joining());

        int file = 0;
        for (String lines : List.of(all, "1,b,0\n2,a,1\n3,a,1\n-7,new,0\n-8,never,1", "2,back,0")) {
            sandbox.data("in/" + file++ + ".csv", "id,name,gone\n" + lines).load();

            definitions
                    .keySet()
                    .forEach(name -> assertThat(String.valueOf(sandbox.smelter()
                                    .tables()
                                    .get("bronze." + name)
                                    .rowCount()))
                            .as(name)
                            .isEqualTo(sandbox.value("select count(*) from bronze." + name)));
        }
    }

    @Test
    void missingKeysAreDeletedButARejectedRowIsNotMissing() {
        defined("t.csv", COLUMNS + "write: merge\nkey: [id]\nmissing: delete\nmax_rejects: 1");
        load("id,name\n1,a\n2,b\n3,c\n");

        assertThat(load("id,name\n1,a\n2," + "x".repeat(21) + "\n").rows().missing())
                .isEqualTo(1);
        assertThat(rows()).containsExactly("1|a", "2|b");

        assertThat(load("id,name\n1,a\ntwo,b\n").warnings()).anyMatch(warning -> warning.contains("None was deleted"));
        assertThat(rows()).containsExactly("1|a", "2|b");
        assertThat(sandbox.data("t.csv", "id,name\n").failure()).contains("would empty a table of 2 rows");
    }

    @Test
    void aFlaggedRowStaysUntilItReturnsAndAnOlderRowChangesNothing() {
        defined(
                "t.csv",
                "columns: {id: int, v: int}\nwrite: merge\nkey: [id]\nlatest_by: v\ndeleted_when: name = 'D'\ndeletes: flag\nmissing: keep");
        load("id,name,v\n1,a,1\n2,b,1\n3,c,5\n");

        assertThat(load("id,name,v\n1,D,3\n3,old,4\n9,D,1\n").rows())
                .isEqualTo(new RowCounts(3, 0, 0, 0, 2, 1, 0, 0, 1));
        assertThat(load("id,name,v\n1,a,2\n").rows().superseded()).isEqualTo(1);
        assertThat(sandbox.rows("select id, name, _is_deleted from bronze.t order by id"))
                .containsExactly("1|a|true", "2|b|false", "3|c|false");

        assertThat(load("id,name,v\n1,a,4\n").rows().updated()).isEqualTo(1);
        assertThat(sandbox.value("select _is_deleted from bronze.t where id = 1"))
                .isEqualTo("false");
    }

    @Test
    void aKeyedAppendAddsOnlyNewKeys() {
        defined("in/*.csv", COLUMNS + "write: append\nkey: [id]")
                .data("in/1.csv", "id,name\n1,first\n")
                .data("in/2.csv", "id,name\n1,second\n2,b\n");
        assertThat(load().rows().superseded()).isEqualTo(1);

        sandbox.data("in/3.csv", "id,name\n2,other\n3,c\n");

        assertThat(load().rows()).isEqualTo(new RowCounts(2, 1, 0, 1, 0, 0, 0, 0, 0));
        assertThat(rows()).containsExactly("1|first", "2|b", "3|c");
    }

    @Test
    void anAppendLoadsEachFileOnceAndPassesOverCopies() {
        defined("in/*.csv", COLUMNS + "write: append");
        assertThat(load().rows().read()).isZero();
        sandbox.data("in/1.csv", "id,name\n1,a\n");
        load();
        sandbox.data("in/1.csv", "id,name\n1,a\n")
                .data("in/1 copy.csv", "id,name\n1,a\n")
                .data("in/2.csv", "id,name\n1,a\n2,b\n");

        assertThat(sandbox.failure()).contains("in/1 copy.csv", "same_content");
        defined("in/*.csv", COLUMNS + "write: append\nsame_content: skip");
        assertThat(load().rows().read()).isEqualTo(2);
        sandbox.delete("data/in/1.csv");
        assertThat(load().rows().read()).isZero();
        sandbox.load(RunRequest.EVERYTHING.with().fullRefresh(true).build());
        assertThat(rows()).containsExactly("1|a", "1|a", "2|b");
    }

    @Test
    void aLoadedFileThatChangedNeedsASayOnWhatThatMeans() {
        defined("in/*.csv", COLUMNS + "write: append")
                .data("in/1.csv", "id,name\n1,a\n")
                .data("in/2.csv", "id,name\n2,b\n")
                .load();
        sandbox.data("in/1.csv", "id,name\n1,fixed\n");
        assertThat(sandbox.failure()).contains("in/1.csv has changed", "changed_files");

        defined("in/*.csv", COLUMNS + "write: append\nchanged_files: replace").load();
        assertThat(rows()).containsExactly("1|fixed", "2|b");

        defined("in/*.csv", COLUMNS + "write: append\nchanged_files: append")
                .data("in/1.csv", "id,name\n3,c\n")
                .load();
        assertThat(rows()).containsExactly("1|fixed", "2|b", "3|c");
    }

    @Test
    void aFileThatComesLateDoesNotUndoItsSuccessors() {
        defined("in/*.csv", COLUMNS + "write: merge\nkey: [id]\nextract: new_files")
                .data("in/2.csv", "id,name\n1,tuesday\n")
                .load();

        sandbox.data("in/1.csv", "id,name\n1,monday\n2,monday\n").load();

        assertThat(rows()).containsExactly("1|tuesday", "2|monday");
    }

    @Test
    void aWindowReplacesItsRangeAndTheRowsWithNoCursor() {
        defined(
                "t.csv",
                "columns: {id: int, day: date}\nwrite: window\nmissing: delete\nextract: {cursor: day, lookback: 1d, reconcile: never}");
        assertThat(load("id,name,day\n1,old,2026-01-01\n2,b,2026-01-04\n3,c,2026-01-05\n4,none,\n")
                        .watermark())
                .isEqualTo("2026-01-05");

        assertThat(load("id,name,day\n1,unseen,2026-01-01\n3,c,2026-01-05\n4,still,\n5,e,2026-01-06\n")
                        .rows()
                        .read())
                .isEqualTo(3);
        assertThat(rows()).containsExactly("1|old", "3|c", "4|still", "5|e");

        Run backfill = sandbox.load(
                RunRequest.EVERYTHING.with().range("2026-01-01", "2026-01-02").build());
        assertThat(rows()).containsExactly("1|unseen", "3|c", "4|still", "5|e");
        assertThat(step(backfill, "bronze.t").watermark()).isEqualTo("2026-01-06");
    }

    @Test
    void columnsAreAddedWidenedRenamedAndRetiredButNeverLost() {
        String merge = "write: merge\nkey: [id]\nextract: new_files\n";
        defined("in/*.csv", merge + "columns: {id: int, name: text(3), fax: text}")
                .data("in/1.csv", "id,name,fax\n1,日本,555\n")
                .load();

        defined("in/*.csv", merge + "columns: {id: bigint, name: text(30), fax: text}")
                .data("in/2.csv", "id,name,fax,city\n5000000000,longer,,Bonn\n");
        assertThat(load().warnings()).anyMatch(warning -> warning.contains("new column, 'city'"));

        assertThat(sandbox.data("in/3.csv", "id,full_name,city\n3,c,Oslo\n").failure())
                .contains("in/3.csv:1", "'name'", "'from'", "'retired'");
        defined("in/*.csv", merge + "columns: {id: bigint, name: {from: full_name, type: text(30)}}\nretired: [fax]")
                .load();
        assertThat(sandbox.rows("select id, name, fax, city from bronze.t order by id"))
                .containsExactly("1|日本|555|null", "3|c|null|Oslo", "5000000000|longer|null|Bonn");

        defined("in/*.csv", merge + "columns: {id: bigint, name: {from: full_name, type: date}}\nretired: [fax]");
        assertThat(sandbox.failure()).contains("'name' is stored as text", "rebuild");
    }

    @Test
    void aFullReadDoesNotUndoALaterFileThatWasArchived() {
        defined("in/*.csv", COLUMNS + "write: merge\nkey: [id]\nextract: new_files")
                .data("in/1.csv", "id,name\n1,monday\n")
                .data("in/2.csv", "id,name\n1,tuesday\n")
                .load();

        Run run = sandbox.delete("data/in/2.csv")
                .load(RunRequest.EVERYTHING.with().fullRefresh(true).build());

        assertThat(rows()).containsExactly("1|tuesday");
        assertThat(step(run, "bronze.t").warnings().toString()).contains("Nor were the files before in/2.csv");
    }

    @Test
    void aNewFilterOnNewFilesSaysThatStoredKeysStay() {
        String rules = COLUMNS + "write: merge\nkey: [id]\nextract: new_files\n";
        defined("in/*.csv", rules).data("in/1.csv", "id,name\n1,a\n2,b\n").load();

        defined("in/*.csv", rules + "where: id > 1");

        assertThat(load().warnings().toString()).contains("stay until a rebuild");
    }

    @Test
    void aLateFileDoesNotBringBackAKeyThatALaterOneDeleted() {
        defined(
                        "in/*.csv",
                        COLUMNS
                                + "write: merge\nkey: [id]\nextract: new_files\nlatest_by: name\ndeleted_when: name = 'z'")
                .data("in/2.csv", "id,name\n1,z\n2,b\n")
                .load();

        sandbox.data("in/1.csv", "id,name\n1,a\n").load();

        assertThat(rows()).containsExactly("2|b");
    }

    @Test
    void contentThatMovesFromAReplacedFileToANewOneIsLoaded() {
        defined("in/*.csv", COLUMNS + "write: append\nchanged_files: replace")
                .data("in/b.csv", "id,name\n1,a\n")
                .load();

        sandbox.data("in/a.csv", "id,name\n1,a\n")
                .data("in/b.csv", "id,name\n2,b\n")
                .load();

        assertThat(rows()).containsExactly("1|a", "2|b");
    }

    @Test
    void aKeyedTableDoesNotBecomeAnAppendThatWouldRepeatItsRows() {
        sandbox.project("bronze/t.sql", "/*---\nwrite: append\nkey: [id]\n---*/ select 1 as id")
                .load();

        sandbox.project("bronze/t.sql", "/*---\nwrite: append\n---*/ select 1 as id");

        assertThat(sandbox.failure()).contains("would load the stored rows again");
    }

    @Test
    void aRowThatLeavesTheFilterLeavesAKeyedWindow() {
        defined(
                "t.csv",
                "columns: {id: int, day: date}\nwrite: window\nkey: [id]\nextract: {cursor: day}\nwhere: name <> 'void'");
        load("id,name,day\n1,a,2026-01-01\n2,b,2026-01-05\n");

        load("id,name,day\n1,void,2026-01-06\n2,b,2026-01-05\n");

        assertThat(rows()).containsExactly("2|b");
    }

    @Test
    void aViewThatTheUserPutInATablesPlaceStays() {
        sandbox.project("gold/total.sql", "select 1 as n").load("gold.total");
        sandbox.execute("drop table gold.total", "create view gold.total as select 2 as n");

        assertThat(sandbox.failure("gold.total")).contains("was not made by Smelter");
        assertThat(sandbox.value("select n from gold.total")).isEqualTo("2");
    }
}
