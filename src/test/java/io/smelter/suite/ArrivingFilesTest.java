package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Files that come out of order, half written, twice, or under a new name. */
class ArrivingFilesTest extends EngineSuite {
    private static final String MERGE = "extract: new_files; write: merge; key: id";

    private void define(String name, String source, String keys) {
        sandbox.project(
                "bronze/" + name + ".yaml",
                "source: {" + source + "}\ncolumns: {id: int, n: int}\n" + keys.replace("; ", "\n"));
    }

    private void put(String name, String... rows) {
        sandbox.data(name, Stream.of(rows).map(row -> row + "\n").collect(joining("", "id,n\n", "")));
    }

    private Path path(String name) {
        return sandbox.options().data().resolve(name);
    }

    private void move(String from, String to) throws IOException {
        Files.move(path(from), path(to));
    }

    private void age(String name, int minutes) throws IOException {
        Files.setLastModifiedTime(path(name), FileTime.from(Instant.now().minusSeconds(60L * minutes)));
    }

    private List<String> rows(String table) {
        return sandbox.rows("select id, n from bronze." + table + " order by id, n");
    }

    private List<String> paths() {
        return sandbox.rows("select n, _file from bronze.t order by n");
    }

    @Test
    void digitsInNamesAreNumbers() {
        define("t", "file: s/*.csv", MERGE);
        define("whole", "file: s/*.csv", "write: merge; key: id");
        define("first", "file: s/*.csv", "write: append; key: id");
        put("s/day9.csv", "1,9");
        put("s/day10.csv", "1,10");
        sandbox.load();
        assertThat(rows("t")).isEqualTo(rows("whole")).containsExactly("1|10");
        assertThat(rows("first")).containsExactly("1|9");

        put("s/day100.csv", "1,100");
        assertThat(step(sandbox.load(), "bronze.t").rows().read()).isEqualTo(1);
        put("s/day11.csv", "1,11");
        assertThat(step(sandbox.load(), "bronze.t").rows().read()).isEqualTo(2);
        assertThat(rows("t")).isEqualTo(rows("whole")).containsExactly("1|100");
    }

    @Test
    void aLateFileAsksBeforeItUndoesOneThatIsGone() throws IOException {
        define("t", "file: s/*.csv", MERGE);
        put("s/10.csv", "1,10");
        sandbox.load();
        move("s/10.csv", "archived.csv");
        put("s/8.csv", "2,8");
        sandbox.load();
        put("s/9.csv", "1,9");
        assertThat(sandbox.failure()).contains("s/9.csv comes before s/10.csv", "late_files: load");
        assertThat(rows("t")).containsExactly("1|10", "2|8");

        define("t", "file: s/*.csv, late_files: load", MERGE);
        assertThat(step(sandbox.load(), "bronze.t").warnings()).isEmpty();
        assertThat(rows("t")).containsExactly("1|9", "2|8");
    }

    @Test
    void namesThatMeanUnfinishedArePassedOver() throws IOException {
        define("t", "file: in/**", "write: append");
        define("asked", "file: in/*.tmp", "");
        put("in/a.csv.filepart", "1,1");
        put("in/b.TMP", "2,2");
        put("in/c.csv._COPYING_", "3,3");
        put("in/_temporary/0/part-0.csv", "4,4");
        put("in/d.partial/d.csv", "5,5");
        put("in/part-6.csv", "6,6");
        sandbox.data("in/_SUCCESS", "").load();
        assertThat(rows("t")).containsExactly("6|6");
        assertThat(rows("asked")).containsExactly("2|2");

        move("in/a.csv.filepart", "in/a.csv");
        sandbox.load();
        assertThat(rows("t")).containsExactly("1|1", "6|6");
    }

    @Test
    void readyWaitsForAMarkerOrAnAge() throws IOException {
        define("t", "file: in/*, ready: {marker: '{file}.done'}", "write: append");
        define("aged", "file: in/*.csv, ready: {age: 5m}", "write: append");
        put("in/a.csv", "1,1");
        put("in/b.csv", "2,2");
        age("in/b.csv", 10);
        sandbox.data("in/a.csv.done", "").load();
        assertThat(rows("t")).containsExactly("1|1");
        assertThat(rows("aged")).containsExactly("2|2");

        sandbox.data("in/b.csv.done", "");
        age("in/b.csv.done", 20);
        assertThat(step(sandbox.load(), "bronze.t").warnings())
                .singleElement()
                .asString()
                .contains("in/b.csv (modified after its marker)");
        age("in/b.csv.done", 0);
        sandbox.load();
        assertThat(rows("t")).containsExactly("1|1", "2|2");
    }

    @Test
    void aFileThatIsNotReadyCostsNoStoredRow() throws IOException {
        String source = "file: in/*.csv, ready: {marker: '{file}.done'}";
        Map<String, String> tables = Map.of(
                "replaced",
                "",
                "merged",
                "write: merge; key: id; missing: delete",
                "windowed",
                "write: window; missing: delete; extract: {cursor: n}");
        tables.forEach((name, keys) -> define(name, source, keys));
        put("in/a.csv", "1,1");
        put("in/b.csv", "2,1");
        assertThat(sandbox.failure("bronze.replaced")).contains("No file is ready");
        sandbox.data("in/a.csv.done", "").data("in/b.csv.done", "");
        put("in/c.csv", "3,1");
        sandbox.load();

        Files.delete(path("in/b.csv.done"));
        assertThat(sandbox.load().steps()).extracting(Step::status).containsOnly(Status.UNCHANGED);
        sandbox.data("in/c.csv.done", "");
        move("in/b.csv", "in/b.csv.part");
        assertThat(sandbox.load().steps()).extracting(Step::status).containsOnly(Status.UNCHANGED);
        assertThat(sandbox.run(RunRequest.EVERYTHING
                                .only(List.of("bronze.replaced"))
                                .with()
                                .rebuild(List.of("bronze.replaced"))
                                .build())
                        .error())
                .contains("waits for files");
        tables.keySet().forEach(name -> assertThat(rows(name)).containsExactly("1|1", "2|1"));

        move("in/b.csv.part", "in/b.csv");
        sandbox.data("in/b.csv.done", "").load();
        tables.keySet().forEach(name -> assertThat(rows(name)).containsExactly("1|1", "2|1", "3|1"));
    }

    @Test
    void theSameContentAsksUnlessItHasNoRows() throws IOException {
        define("t", "file: s/*.csv", "write: append");
        put("s/empty1.csv");
        put("s/empty2.csv");
        put("s/a.csv", "1,1");
        put("s/b.csv", "1,1");
        assertThat(sandbox.failure()).contains("s/b.csv and s/a.csv", "same_content: skip", "same_content: load");

        Files.delete(path("s/b.csv"));
        age("s/a.csv", 60);
        sandbox.load();
        move("s/a.csv", "archived.csv");
        put("s/b.csv", "1,1");
        assertThat(sandbox.failure()).contains("same_content");

        define("t", "file: s/*.csv", "write: append; same_content: skip");
        sandbox.load();
        assertThat(rows("t")).containsExactly("1|1");
        define("t", "file: s/*.csv", "write: append; same_content: load");
        sandbox.load();
        sandbox.load();
        assertThat(rows("t")).containsExactly("1|1", "1|1");
    }

    @Test
    void rowsFollowARenamedFile() throws IOException {
        define("t", "file: s/*.csv", "write: append");
        put("s/log.csv", "1,1");
        sandbox.load();
        move("s/log.csv", "s/log1.csv");
        put("s/log.csv", "2,2");
        sandbox.load();
        assertThat(paths()).containsExactly("1|s/log1.csv", "2|s/log.csv");

        define("t", "file: s/*.csv", "write: append; changed_files: replace");
        move("s/log1.csv", "s/log2.csv");
        move("s/log.csv", "s/log1.csv");
        put("s/log.csv", "3,3");
        assertThat(step(sandbox.load(), "bronze.t").rows().read()).isEqualTo(1);
        put("s/log2.csv", "1,0");
        sandbox.load();
        assertThat(paths()).containsExactly("0|s/log2.csv", "2|s/log1.csv", "3|s/log.csv");
    }

    @Test
    void aSkippedCopyLoadsOnceItsOriginalIsReplaced() {
        define("t", "file: s/*.csv", "write: append; changed_files: replace; same_content: skip");
        put("s/a.csv", "1,1");
        put("s/b.csv", "2,2");
        sandbox.load();
        put("s/b.csv", "1,1");
        sandbox.load();
        sandbox.load();
        assertThat(paths()).containsExactly("1|s/a.csv");
        put("s/a.csv", "3,3");
        sandbox.load();
        assertThat(paths()).containsExactly("1|s/b.csv", "3|s/a.csv");
    }

    @Test
    void aFileThatIsMovedWithinThePatternAsksBeforeItUndoesNewerOnes() throws IOException {
        define("t", "file: in/**", MERGE);
        put("in/day1.csv", "1,1");
        put("in/day2.csv", "1,2");
        sandbox.load();
        Files.createDirectory(path("in/done"));
        move("in/day1.csv", "in/done/day1.csv");
        assertThat(sandbox.failure()).contains("in/done/day1.csv was loaded as in/day1.csv", "late_files: load");

        move("in/day2.csv", "in/done/day2.csv");
        sandbox.load();
        assertThat(rows("t")).containsExactly("1|2");
        put("in/day3.csv", "1,3");
        assertThat(sandbox.failure()).contains("which comes before in/day3.csv");

        define("t", "file: in/*.csv", MERGE);
        sandbox.load();
        assertThat(rows("t")).containsExactly("1|3");
    }

    @Test
    void aGroupWaitsAsOne() throws IOException {
        define("t", "file: in/*.csv", "");
        define("u", "file: u.csv", "");
        sandbox.project("smelter.yaml", "groups: {both: [bronze.u, bronze.t]}");
        put("in/1.csv", "1,1");
        put("u.csv", "1,1");
        sandbox.load();
        put("in/2.csv.part", "1,2");
        put("u.csv", "1,2");
        sandbox.delete("data/in/1.csv").load();
        assertThat(rows("u")).isEqualTo(rows("t")).containsExactly("1|1");

        move("in/2.csv.part", "in/2.csv");
        sandbox.load();
        assertThat(rows("u")).isEqualTo(rows("t")).containsExactly("1|2");
    }
}
