package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.TestEngine.Feature;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Inputs on which a quicker way of reading could give another result than the careful one. */
class ShortcutsTest extends EngineSuite {
    @Test
    void bothCharactersOfAQuotedLineBreakCountTowardsTheLength() {
        FileCases cases = new FileCases(sandbox);
        cases.file("notes", "id,note\r\n1,\"a\r\nb\"\r\n2,abc\r\n")
                .columns("id: int, note: text(3)")
                .allowingRejects()
                .gives("id, note", "2|abc")
                .rejects("notes.csv:2: note");
        cases.verify();
    }

    @Test
    void rulesSeeAFractionInJsonLinesAsItWasWritten() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("sentinel.jsonl", "{\"n\": -99.900}\n{\"n\": 1.5}\n")
                .columns("n: {type: 'decimal(5,2)', null_if: ['-99.900']}")
                .gives("n", "null", "1.50");
        cases.saved("twice.jsonl", "{\"v\": 1.10}\n")
                .columns("n: {from: v, type: double}, version: {from: v, type: text}")
                .gives("n, version", "1.1|1.10");
        cases.saved("month.jsonl", "{\"m\": 20260101.10}\n")
                .columns("m: {type: timestamp, format: yyyyMMdd.HH}")
                .gives("m", "2026-01-01T10:00:00");
        cases.verify();
    }

    @Test
    void aNumberInARuleMatchesHoweverManyZerosEndIt() {
        FileCases cases = new FileCases(sandbox);
        String rule = "n: {type: 'decimal(5,2)', null_if: [-99.9, -1.00]}";
        String[] expected = {"null", "null", "null", "null", "-99.91", "-10.00"};
        cases.file("points", "n\n-99.9\n-99.90\n-1\n-1.0\n-99.91\n-10\n")
                .columns(rule)
                .gives("n", expected);
        cases.file("commas", "n;m\n-99,9;\n-99,9000;\n-1;\n-1,00;\n-99,91;\n-10;\n")
                .columns(rule)
                .gives("n", expected);
        cases.saved("lines.jsonl", "{\"n\": -99.90}\n{\"n\": -1.00}\n")
                .columns(rule)
                .gives("n", "null", "null");
        cases.verify();
    }

    /** The wrong rows come only by a race between threads, so this looks at the setting that rules it out. */
    @Test
    void aModelsLimitTakesTheFirstRows() {
        engine.assume(Feature.DUCKDB_SQL);
        String select = "select current_setting('preserve_insertion_order') as ordered";
        sandbox.project("bronze/limited.sql", select + " LIMIT 1")
                .project("bronze/whole.sql", select + ", 'offset' as \"limit\"")
                .load();
        assertThat(sandbox.value("select l.ordered, w.ordered from bronze.limited l, bronze.whole w"))
                .isEqualTo("true|false");
    }

    @Test
    void theOddRecordsOfALargeFileKeepTheirLines() {
        String regular = IntStream.range(0, 5000).mapToObj(i -> "1,a\r\n").collect(joining());
        sandbox.project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {n: int, c1: text(3)}\nmax_rejects: 3")
                .data("t.csv", "n,c1\r\n" + regular + "2,\"x\ny\"\r\n\r\n4,b,c\r\n" + regular + "8,long\r\n16")
                .load();

        assertThat(sandbox.value("select count(*), sum(n) from bronze.t")).isEqualTo("10001|10002");
        assertThat(sandbox.value("select count(*) from etl.rejects where line in (5005, 10006, 10007)"))
                .isEqualTo("3");
    }

    @Test
    void aRepeatedHeaderFromBeforeARenamingIsNoRow() {
        FileCases cases = new FileCases(sandbox);
        cases.file("joined", "code,name\na,x\ncode,name\nb,y\n")
                .columns("code: {from: sku, type: text}, name: text")
                .allowingRejects()
                .gives("code", "a", "b")
                .withRejects(rejects -> assertThat(rejects).hasSize(1));
        cases.verify();
    }

    /** The first file of each format is read in place. A line break in a field, or a nested value, makes one streamed. */
    @Test
    void theNoncharacterFfffIsText() {
        FileCases cases = new FileCases(sandbox);
        cases.file("regular", "id,v\n1,a\uFFFFb\n").gives("v", "a\uFFFFb");
        cases.file("irregular", "id,v,w\n1,a\uFFFFb,\"x\ny\"\n").gives("v", "a\uFFFFb");
        cases.file("unquoted", "id,v\n1,\uFFFFa\"\n").source("quote: none").gives("v", "\uFFFFa\"");
        cases.saved("flat.jsonl", "{\"v\": \"a\uFFFF\\uffffb\"}\n").gives("v", "a\uFFFF\uFFFFb");
        cases.saved("nested.jsonl", "{\"v\": \"a\uFFFFb\", \"w\": []}\n").gives("v", "a\uFFFFb");
        cases.saved("flat_array.json", "[{\"v\": \"a\uFFFFb\"}]").gives("v", "a\uFFFFb");
        cases.saved("nested_array.json", "[{\"v\": \"a\uFFFFb\", \"w\": []}]").gives("v", "a\uFFFFb");
        cases.verify();
    }

    @Test
    void aBrokenRowIsNamedByItsFirstLine() {
        FileCases cases = new FileCases(sandbox);
        String start = "a,b\n" + "1,x\n".repeat(3000);
        cases.file("unclosed", start + "2,\"x\n3,y\n").fails("unclosed.csv:3002", "never closed");
        cases.file("trailing", start + "2,\"x\ny\" z\n").fails("trailing.csv:3002", "closing quote");
        cases.file("endless", start + "2,\"" + "x\n".repeat(4_100_000)).fails("endless.csv:3002", "8 million");
        cases.file("lengthy", start + "2," + "x".repeat(17_000_000)).fails("lengthy.csv:3002", "8 million");
        cases.file("crowded", start + "2,".repeat(20_000)).fails("crowded.csv:3002", "16,384 fields");
        cases.verify();
    }

    @Test
    void filesOfOneGlobMayDiffer() {
        FileCases cases = new FileCases(sandbox);
        sandbox.data("a/1.csv", "id,name\n1,x\n")
                .data("a/2.csv", "\uFEFFid,name\n2,y")
                .data("a/3.csv", "name,id\r\nz,3\r\n")
                .data("a/4.csv", "\uFEFFSales\n\nID;Name\n4;w\n\n")
                .data("a/5.csv", "\n\nid,name\n5,v\n")
                .data("a/6.csv", "Sales\n\nid,name\n6,u\n7.5,t\n");
        cases.table("headed", "a/*")
                .columns("id: int, name: text, f: {from: _file}")
                .allowingRejects()
                .gives(
                        "id, name, f",
                        "1|x|a/1.csv",
                        "2|y|a/2.csv",
                        "3|z|a/3.csv",
                        "4|w|a/4.csv",
                        "5|v|a/5.csv",
                        "6|u|a/6.csv")
                .rejects("a/6.csv:5: id '7.5'");
        sandbox.data("b/1.csv", "x,1\n").data("b/2.csv", "\uFEFFy,2\n").data("b/3.csv", "\uFEFF\"z\",3\n");
        cases.table("bare", "b/*")
                .source("header: false")
                .columns("name: text, id: int")
                .gives("name, id", "x|1", "y|2", "z|3");
        cases.verify();
    }
}
