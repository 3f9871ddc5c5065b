package io.smelter.suite;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import java.nio.charset.Charset;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Finding files, their separators, headers and fields. */
class FileLayoutTest extends EngineSuite {
    private static final String ID_AND_NAME = "id: int, name: text";
    private static final Map<String, String> SAME_TABLE = Map.ofEntries(
            Map.entry("clean", "id,name\n1,Ann\n2,\"Bo, Jr\"\n"),
            Map.entry("semicolons", "id;name\r\n1;Ann\r\n2;Bo, Jr"),
            Map.entry("tabs", "id\tname\r1\tAnn\r2\tBo, Jr\r"),
            Map.entry("pipes_quoted", "\uFEFF\"id\"|\"name\"\n\"1\"|\"Ann\"\n\"2\"|\"Bo, Jr\"\n"),
            Map.entry("mixed_line_ends", "id,name\r\n1,Ann\n2,\"Bo, Jr\"\r\n"),
            Map.entry("other_order", "name ,id \nAnn,1\n\"Bo, Jr\",2\n"),
            Map.entry("empty_rows", "\nid,name\n\n1,Ann\n,\n  \n2,\"Bo, Jr\"\n,\n\n"),
            Map.entry("title", "Staff, by name\n\nid;name\n1;Ann\n2;Bo, Jr\n"),
            Map.entry("padded_title", "Staff,\nid,name\n1,Ann\n2,\"Bo, Jr\"\n"),
            Map.entry("excel_hint", "sep=;\nid;name\n1;Ann\n2;Bo, Jr\n"),
            Map.entry("trailing_separator", "id,name,\n1,Ann,\n2,\"Bo, Jr\",\n"),
            Map.entry("trailing_in_rows", "id,name\n1,Ann,\n2,\"Bo, Jr\",\n"),
            Map.entry("spaced", "id, name\n1, Ann\n2, \"Bo, Jr\" \n"));

    private FileCases cases;

    @BeforeEach
    void openCases() {
        cases = new FileCases(sandbox);
    }

    @Test
    void aTableReadsTheSameHoweverItWasSaved() {
        SAME_TABLE.forEach(
                (name, text) -> cases.file(name, text).columns(ID_AND_NAME).gives("id, name", "1|Ann", "2|Bo, Jr"));
        cases.file("capitals", "ID,Name\n1,Ann\n").columns(ID_AND_NAME).gives("id, name", "1|Ann");
        cases.verify();
    }

    @Test
    void andTheSameWithoutDeclaredColumns() {
        SAME_TABLE.forEach((name, text) -> cases.file(name, text).gives("id, name", "1|Ann", "2|Bo, Jr"));
        cases.file("notes", "Exported,2026-01-31,\nBy,Ann,\n,,\na,b,c\n1,2,3\n").gives("a, b, c", "1|2|3");
        cases.file("unnamed", ",a,b\n0,x,y\n").gives("column1, a, b", "0|x|y");
        cases.verify();
    }

    @Test
    void textIsKeptAsItIs() {
        cases.file("one_column", "code\nx1\na;b\n").gives("code", "x1", "a;b");
        cases.file("zip", "zip\n01234\n").gives("zip", "01234");
        cases.file("scripts", "id,v\n1,\"He said \"\"да\"\" 日本\"\n").gives("v", "He said \"да\" 日本");
        cases.file("stray_quotes", "id,v\n1,5\" disk\n2,He said \"да\"\n").gives("v", "5\" disk", "He said \"да\"");
        cases.file("nulls", "id,v\n1,\n2,\"\"\n3,NULL\n4, x \n5,#\n")
                .gives("id, v", "1|null", "2|null", "3|NULL", "4| x ", "5|#");
        cases.file("line_breaks", "id,v\n1,\"a\r\n\nb\"\n").gives("v", "a\r\n\nb");
        cases.file("extra_column", "id,name,city\n1,Ann,Rome\n")
                .columns(ID_AND_NAME)
                .gives("id, city", "1|Rome");
        cases.verify();
    }

    @Test
    void theSourcesOptionsSayWhatTheFileDoesNot() {
        Charset windows = Charset.forName("windows-1252");
        cases.file("tilde", "a~b\n1,5~x\n").source("delimiter: '~'").gives("a, b", "1,5|x");
        cases.file("headless", "1\tAnn\n2\tBo, Jr\n")
                .source("header: false")
                .columns(ID_AND_NAME)
                .gives("id, name", "1|Ann", "2|Bo, Jr");
        cases.file("windows", "id,v\n1,“é€”\n".getBytes(windows))
                .source("encoding: windows-1252")
                .gives("v", "“é€”");
        cases.file("wide", "id\tv\r\n1\t日本\r\n".getBytes(UTF_16))
                .source("encoding: utf-16")
                .gives("id, v", "1|日本");
        cases.file("not_windows", "id,v\n1,a\n2,é\n".getBytes(windows)).fails("not_windows.csv:3", "'encoding'");
        cases.file("late_windows", ("id,v\n" + "1,a\n".repeat(9000) + "2,é\n").getBytes(windows))
                .fails("late_windows.csv:9002", "'encoding'");
        cases.file("not_wide", "id,v\n1,a\n".getBytes(UTF_16LE)).fails("not_wide.csv:1", "NUL", "'encoding'");
        cases.verify();
    }

    @Test
    void aGlobReadsEachFileInItsOwnLayout() {
        sandbox.data("In/2025/A.CSV", "id,name\n1,Ann\nx,Cy\n")
                .data("In/b.csv", "Name;ID;city\n\nBo;2;Rome\nDi;y;Oslo\n")
                .data("In/~$b.csv", "a lock file")
                .data("short/a.csv", "id,name\n1,Ann\n")
                .data("short/b.csv", "id\n2\n");
        cases.table("every", "in/**/*.csv")
                .columns(ID_AND_NAME)
                .allowingRejects()
                .gives("id, name, city", "1|Ann|null", "2|Bo|Rome")
                .rejects("In/2025/A.CSV:3: id 'x'", "In/b.csv:4: id 'y'");
        cases.table("lost_column", "short/*.csv").fails("short/b.csv:1", "no column 'name'");
        cases.verify();
    }

    @Test
    void aLineThatIsNoRowIsARejectWithItsPlace() {
        cases.file("ragged", "a,b\n1,2,3\n\"4\n4\",5\n6\n")
                .allowingRejects()
                .gives("a, b", "4\n4|5")
                .rejects(
                        "ragged.csv:2: the row has 3 fields where the header has 2",
                        "ragged.csv:5: the row has 1 field")
                .withRejects(rejects -> assertThat(rejects.get(0).row()).isEqualTo("[\"1\",\"2\",\"3\"]"));
        cases.file("bad_value", "id,name\n1,Ann\ntwo,Bö\n")
                .columns(ID_AND_NAME)
                .allowingRejects()
                .withRejects(rejects -> assertThat(rejects)
                        .singleElement()
                        .extracting("file", "line", "column", "value", "row")
                        .containsExactly("bad_value.csv", 3L, "id", "two", "{\"id\":\"two\",\"name\":\"Bö\"}"));
        cases.file("joined", "a,b\n1,2\nA ,B\n3,4\n").fails("joined.csv:3: the row repeats the header");
        cases.file("joined_marks", "\uFEFFa,b\n1,2\n\uFEFFa,b\n").fails("joined_marks.csv:3: the row repeats");
        cases.file("sorted", "1,Ann\n2,Bo\nid,name\n3,Cy\n")
                .columns(ID_AND_NAME)
                .fails("sorted.csv:1: the row stands above the header", "2 of 3 rows");
        cases.file("has_header", "a,b\n1,2\n")
                .source("header: false")
                .columns("a: text, b: text")
                .fails("has_header.csv:1", "header: false");
        cases.verify();
    }

    @Test
    void aFileThatCannotBeReadSafelyFailsWithTheCause() {
        cases.table("absent", "absent.csv").fails("No file matches 'absent.csv'");
        cases.file("no_bytes", "").fails("no_bytes.csv:1", "empty");
        cases.file("no_column", "id,nmae\n1,Ann\n").columns(ID_AND_NAME).fails("no_column.csv:1", "'name'", "nmae");
        cases.file("twice", "id,ID\n1,2\n").gives("id, ID_2", "1|2");
        cases.file("open_quote", "a,b\n1,x\n2,\"y\n3,z\n").fails("open_quote.csv:3", "never closed");
        cases.file("after_quote", "a,b\n1,\"Big\" Joe\n").fails("after_quote.csv:2", "closing quote");
        cases.file("title_or_row", "code\na;b\nc;d\n").fails("title_or_row.csv:2", "'columns'");
        cases.file("two_headers", "Sales,,Costs,\nq1,q2,h1,h2\n1,2,3,4\n").fails("two_headers.csv:1", "'columns'");
        cases.file("two_separators", "1;7,25\n2;8,50\n")
                .source("header: false")
                .columns("a: text, b: int")
                .fails("two_separators.csv:1", "'delimiter'");
        cases.verify();
    }

    @Test
    void aHeaderWithoutRowsLeavesALoadedTableAlone() {
        cases.file("people", "id,name\n1,Ann\n").gives("name", "Ann");
        cases.verify();

        sandbox.data("people.csv", "id,name\n");

        assertThat(sandbox.failure()).contains("force");
        assertThat(sandbox.rows("select name from bronze.people")).containsExactly("Ann");
    }

    @Test
    void textSurvivesAWiderColumn() {
        String text = "He said \"да\" 日本";
        sandbox.data("notes.csv", "id,v\n1," + text + "\n");
        for (String type : new String[] {"text(15)", "text(200)", "text"}) {
            sandbox.project("bronze/notes.yaml", "source: {file: notes.csv}\ncolumns: {v: " + type + "}");
            sandbox.load();
            assertThat(sandbox.value("select v from bronze.notes")).isEqualTo(text);
        }
    }

    @Test
    void aTsvFileHasAnotherSeparatorOnlyWhereTheNamesProveIt() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("named.tsv", "id;name\n1;a\n").columns("id: int").gives("id, name", "1|a");
        cases.saved("lone.tsv", "name\na;b\n").columns("name: text").gives("name", "a;b");
        cases.saved("unnamed.tsv", "a;b\n1;2\n").gives("a;b", "1;2");
        cases.verify();
    }
}
