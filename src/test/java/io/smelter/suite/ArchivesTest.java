package io.smelter.suite;

import static io.smelter.testing.Archives.bzip2;
import static io.smelter.testing.Archives.gzip;
import static io.smelter.testing.Archives.zip;
import static io.smelter.testing.Archives.zstd;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Step;
import io.smelter.testing.Archives;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.Xlsx;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Compressed files, and zip files as folders. */
class ArchivesTest extends EngineSuite {
    private static final String ROWS = "select id, _file from bronze.t order by id";

    private static byte[] cut(byte[] whole) {
        return Arrays.copyOf(whole, whole.length - 6);
    }

    @Test
    void everyCompressionLoadsWholeOrFails() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("a.csv.bz2", bzip2("id\n1\n", "2\n")).gives("id", "1", "2");
        cases.saved("b.jsonl.zst", zstd("{\"id\": 1}\n", "{\"id\": 2}\n")).gives("id", "1", "2");
        cases.saved("c.csv.gz", gzip("id\n1\n", "2\n")).gives("id", "1", "2");
        cases.file("like_bzip2", "BZh9\n1\n").gives("BZh9", "1");
        cases.saved("d.csv.bz2", cut(bzip2("id\n1\n"))).fails("d.csv.bz2", "bzip2 file is damaged");
        cases.saved("e.csv.zst", cut(zstd("id\n1\n"))).fails("zstd file is damaged");
        cases.saved("f.zip", cut(zip("a.csv", "id\n1\n"))).fails("zip file is damaged");
        cases.saved(
                        "bomb.csv.zst",
                        zstd(Collections.nCopies(12, new byte[10_000_000]).toArray()))
                .fails("unpacks to more than the limit");
        cases.verify();
    }

    @Test
    void aZipsEntriesAreFiles() {
        FileCases cases = new FileCases(sandbox);
        byte[] workbook = new Xlsx()
                .sheet("S", "visible", List.of(List.of("id"), List.of(1)))
                .bytes();
        cases.saved(
                        "one.zip",
                        zip(
                                "x/",
                                "",
                                "x\\b.csv",
                                "id\n2\nq\n",
                                "./a.csv",
                                "id\n1\n",
                                "__MACOSX/._a.csv",
                                "\0",
                                ".DS_Store",
                                "\0"))
                .columns("id: int, file: {from: _file}")
                .allowingRejects()
                .gives("id, file", "1|one.zip/a.csv", "2|one.zip/x/b.csv")
                .rejects("one.zip/x/b.csv:3: id 'q'");
        cases.saved("mixed.zip", zip("a.csv", "id\n1\n", "b.json", "[{\"id\": 2}]", "in/c.CSV", "id\n3\n"))
                .fails("*.csv, *.json", "file: \"mixed.zip/*.csv\"");
        cases.table("shallow", "mixed.zip/*.csv").gives("id", "1");
        cases.table("deep", "mix*.ZIP/**/*.csv").gives("id", "1", "3");
        cases.table("by_format", "mixed.zip").source("format: json").gives("id", "2");
        cases.table("unmatched", "mixed.zip/*.tsv").fails("No file matches");
        cases.saved("books.zip", zip("a.xlsx", workbook)).gives("id", "1");
        cases.saved("gzipped.zip", zip("a.csv.gz", gzip("id\n1\n"))).gives("id", "1");
        cases.file("misnamed", zip("a.csv", "id\n1\n")).gives("id", "1");
        cases.file("book", workbook).fails("workbook", "format: xlsx");
        cases.saved("nested.zip", zip("a.csv", zip("b.csv", "id\n1\n"))).fails("within an archive");
        cases.saved("empty.zip", zip("x/", "")).fails("holds no files");
        byte[] flipped = zip("a.csv", "id\n1\n");
        // The checksum is 16 bytes into the entry's record in the directory.
        flipped[new String(flipped, StandardCharsets.ISO_8859_1).indexOf("PK\u0001\u0002") + 16] ^= 1;
        cases.saved("flipped.zip", flipped).fails("damaged");
        cases.saved(
                        "crowded.zip",
                        zip(IntStream.range(0, 12_000)
                                .boxed()
                                .flatMap(i -> Stream.of("x".repeat(900) + i, ""))
                                .toArray()))
                .fails("list of entries");
        cases.verify();
    }

    @Test
    void onlyTheNewEntriesOfAReplacedZipAreAppended() {
        sandbox.project(
                        "bronze/t.yaml",
                        "source: {file: 'in/*.zip', ready: {marker: '{file}.done'}}\nextract: new_files\nwrite: append")
                .data("in/a.zip", zip("1.csv", "id\n1\n"))
                .data("in/a.zip.done", "")
                .data("in/b.zip", "PK, and still coming");
        assertThat(step(sandbox.load(), "bronze.t").warnings())
                .singleElement()
                .asString()
                .contains("in/b.zip (no marker)");
        sandbox.data("in/a.zip", zip("1.csv", "id\n1\n", "2.csv", "id\n2\n"))
                .data("in/a.zip.done", "")
                .delete("data/in/b.zip")
                .load();
        assertThat(sandbox.rows(ROWS)).containsExactly("1|in/a.zip/1.csv", "2|in/a.zip/2.csv");
        assertThat(sandbox.delete("data/in/a.zip.done").load().steps())
                .extracting(Step::error)
                .containsOnlyNulls();
        sandbox.data("in/a.zip", zip("1.csv", "id\n9\n")).data("in/a.zip.done", "");
        assertThat(sandbox.failure()).contains("in/a.zip/1.csv has changed");
    }

    @Test
    void onlyChangedLooksAtTheEntriesThatAreRead() {
        RunRequest onlyChanged = RunRequest.EVERYTHING.with().onlyChanged(true).build();
        sandbox.project("bronze/t.yaml", "source: {file: a.zip/a.csv}")
                .data("a.zip", zip("a.csv", "id\n1\n"))
                .load();
        sandbox.data("a.zip", zip("a.csv", "id\n1\n", "b.csv", "id\n2\n"));
        assertThat(step(sandbox.load(onlyChanged), "bronze.t").status()).isEqualTo(Status.UNCHANGED);
        sandbox.data("a.zip", zip("a.csv", "id\n3\n")).load(onlyChanged);
        assertThat(sandbox.rows("select id from bronze.t")).containsExactly("3");
    }

    @Test
    void aLoadedFileThatIsThenCompressedIsNotAppendedAgain() {
        String table = "source: {file: 'logs/*'}\nwrite: append\n";
        sandbox.project("bronze/t.yaml", table).data("logs/a.csv", "id\n1\n").load();
        sandbox.delete("data/logs/a.csv")
                .data("logs/a.csv.gz", Archives.gzip("id\n1\n"))
                .data("logs/b.csv.gz", Archives.gzip("id\n2\n"));
        assertThat(sandbox.failure()).contains("same content", "logs/a.csv.gz and logs/a.csv");
        sandbox.project("bronze/t.yaml", table + "same_content: skip").load();
        assertThat(sandbox.rows("select id from bronze.t order by id")).containsExactly("1", "2");
    }

    @Test
    void aZipsUnfinishedFoldersArePassedOver() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("job.zip", Archives.zip("a.csv", "id\n1\n", "_temporary/0/a.csv", "id\n1\n"))
                .gives("id", "1");
        cases.verify();
    }
}
