package io.smelter.suite;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Delimited text as tools and people write it: no row vanishes, no junk loads, and no ordinary file is refused. */
class DelimitedTextTest extends EngineSuite {
    private static final String PARTS = "Bolt,Oslo,x\nNut,Bonn,y\nCog,Rome,z\n";

    private FileCases cases;

    @BeforeEach
    void openCases() {
        cases = new FileCases(sandbox);
    }

    @Test
    void whereTwoLinesOrSeparatorsFitTheLoadAsks() {
        cases.file("gap", "name,city,\n\n" + PARTS).fails("gap.csv:3", "line 1", "'columns'");
        cases.file("gap_declared", "name,city,\n\n" + PARTS)
                .columns("name: text")
                .gives("name, column3", "Bolt|x", "Nut|y", "Cog|z");
        cases.file("titled", "Parts list,,\n,,\nname,city,\n" + PARTS)
                .gives("name, column3", "Bolt|x", "Nut|y", "Cog|z");
        cases.file("gap_typed", "name,qty,\n\nBolt,1,x\nNut,2,y\n").gives("name, qty", "Bolt|1", "Nut|2");
        cases.file("title_comma", "Sales, January\nid,name\n1,Ann\n2,Bo\n").fails("line 2", "'columns'");
        cases.file("title_date", "Exported,2026-01-31\nid,name\n1,Ann\n2,Bo\n").fails("line 2", "'columns'");
        cases.file("two_tables", "id,n\n1,2\n3,4\n\nx,y,z\n1,2,3\n").fails("line 1", "'columns'");
        cases.file("station", "Station,Oslo\nLat,59.9\nLon,10.7\n\nday,min,max\n2026-01-01,1,2\n")
                .gives("max", "2");
        cases.file("ragged_title", "Stock\na;b;c\n1;2\n3;4\n5;6;7\n").fails("ragged_title.csv:1", "'columns'");
        cases.file("headless", "1,Ann\n2,Bo\n").fails("headless.csv:1", "header: true", "header: false");
        cases.file("months", "name,1,2\nAnn,5,6\n").source("header: true").gives("name, 2", "Ann|6");
        cases.file("years", "name,2025,2026\nAnn,5,6\n").gives("name, 2026", "Ann|6");
        cases.file("separators", "last, first, title;n\nLee, Ann, Dr;1\nWu, Bo, Mr;2\n")
                .fails("Both", "'delimiter'");
        cases.file("quoted", "\"last, first\";n;m\n\"Lee, Ann\";1;2\n").gives("n, m", "1|2");
        cases.verify();
    }

    @Test
    void rowsAboveTheHeaderAreCounted() {
        String sections =
                "Pending\nday,text,amount\n2026-01-07,Fuel,-40.00\n2026-01-08,Food,-9.00\n\nBooked\ndate,text,amount\n2026-01-05,Rent,-1200.00\n";
        cases.file("bank", sections)
                .columns("date: date, text: text, amount: 'decimal(9,2)'")
                .allowingRejects()
                .gives("text", "Rent")
                .rejects("bank.csv:3: the row stands above the header", "bank.csv:4: the row stands above the header");
        cases.file("words", "Ann,Oslo\nBo,Rome\n\nname,city\nCy,Bonn\n")
                .columns("name: text")
                .gives("name", "Cy")
                .warns("(2): words.csv:1, words.csv:2");
        cases.file("note", "Exported,2026-01-31\n\nname,born\nCy,2001-02-03\n")
                .columns("name: text")
                .gives("name", "Cy")
                .warns("note.csv:1");
        cases.verify();
    }

    @Test
    void theDecorationsOfQueryToolsAreNotRows() {
        cases.file("sqlcmd", "id,name\r\n--,----\r\n1,Bolt\r\n2,NULL\r\n\r\n(2 rows affected)\r\n")
                .gives("id, name", "1|Bolt", "2|NULL");
        cases.file(
                        "padded",
                        "Changed database context to 'erp'.\nid   ;name \n-----;-----\n    1;Bolt \n\n(1 Zeile betroffen)\n")
                .gives("id, name", "    1|Bolt ");
        cases.file("lone", "name\n----\nBolt\n\n(1 row(s) affected)\n\nCompletion time: 2026-01-31T10:00:00\n")
                .gives("name", "Bolt");
        cases.file("psql", " id | name \n----+------\n  1 | Bolt\n(1 row)\n")
                .columns("id: int, name: text")
                .gives("id, name", "1|Bolt");
        cases.file("bare", "1,Bolt\n\n(1 rows affected)\n")
                .source("header: false, short_rows: pad")
                .columns("id: text, name: text")
                .gives("id", "1");
        cases.file("lost", "id,name\n--,----\n1,Bolt\n\n(3 rows affected)\n")
                .source("short_rows: pad")
                .fails("lost.csv:5", "differs from the 1 above");
        cases.file("dashes", "code,name\n-,-\nx,Bolt\n").gives("code", "-", "x");
        cases.verify();
    }

    @Test
    void whatIsNotDelimitedTextIsRefusedByName() {
        cases.file("markup", "<?xml version=\"1.0\"?>\n<a>\n<b>1</b>\n</a>\n").fails("XML", "format: xml");
        cases.file("bare_markup", "<a>\n<b n=\"1,2\"/>\n</a>\n").fails("XML");
        cases.file("objects", "{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}\n").fails("JSON");
        cases.file("fixed", "0001BOLT      000125\n0002NUT       000030\n").fails("fixed width", "format: fixed");
        cases.file("fixed_commas", "0001BOLT      12,50\n0002NUT        0,30\n").fails("fixed width");
        cases.file("fixed_header", "id  name     city\n1   Lee, A   Oslo\n2   Wu       Rome\n")
                .fails("fixed width");
        cases.file("fixed_full", "000120260105ABC\n000220260106DEF\n").fails("fixed width");
        cases.file("tar", "a.csv" + "\0".repeat(252) + "ustar\0").fails("tar archive");
        cases.file("tildes", "id~|~name\n1~|~Bolt\n").fails("\"~|~\"", "'delimiter'");
        cases.file("carets", "id^name\n1^Bolt\n").fails("\"^\"", "'delimiter'");
        cases.file("ticker", "<TICKER>,<OPEN>\nA</B,1\n").gives("<OPEN>", "1");
        cases.file("spaces", "id,note\n1,a  b\n2,c  d\n").gives("note", "a  b", "c  d");
        cases.file("lines", "0001BOLT   1\n0002NUT    2\n")
                .source("header: false")
                .columns("line: text")
                .gives("line", "0001BOLT   1", "0002NUT    2");
        cases.verify();
    }

    @Test
    void shortRowsAndLateColumnsLoad() {
        String rows = "d;a;b\nx;1;2\ny;3\nz\n";
        cases.file("padded", rows).source("short_rows: pad").gives("d, a, b", "x|1|2", "y|3|null", "z|null|null");
        cases.file("strict", rows).fails("strict.csv:3", "short_rows: pad");
        cases.file("wide", "a,b\n1,2,3\n").source("short_rows: pad").fails("wide.csv:2", "3 fields");
        cases.file("late", "a,b,,\n" + "1,2,,\n".repeat(2000) + "3,4,x,\n").selects("count(*), max(column3)", "2001|x");
        sandbox.data("days/1.csv", "a,b,\n1,2,x\n").data("days/2.csv", "a,b,\n3,4,\n");
        cases.table("days", "days/*.csv").gives("a, column3", "1|x", "3|null");
        cases.verify();
        sandbox.delete("data/days/1.csv");
        sandbox.load("bronze.days");
        assertThat(sandbox.rows("select a, column3 from bronze.days")).containsExactly("3|null");
    }

    @Test
    void otherQuotesEscapesAndSeparatorsLoad() {
        cases.file(
                        "backslash",
                        "id|v\n1|\"a \\\"big\\\" one\"\n2|a\\|b\\\\\n3|C:\\temp\n4|x\\\ny\n5|\"\uD800\uDC00\"\"\"\n6|7|8\n9|z\\")
                .source("escape: '\\'")
                .allowingRejects()
                .gives("v", "a \"big\" one", "a|b\\", "C:\\temp", "x\ny", "\uD800\uDC00\"", "z\\")
                .rejects("backslash.csv:8: the row has 3 fields");
        cases.file("unstated", "id|v\n1|\"a \\\"big\\\" one\"\n").fails("unstated.csv:2", "escape: '\\'");
        cases.file("single", "id,v\n1,'Cog, big'\n2,'it''s'\n")
                .source("quote: \"'\"")
                .gives("v", "Cog, big", "it's");
        cases.file("tilde", "id~|~v\n1~|~a|b~\n2~|~\"x~|~y\"\n")
                .source("delimiter: '~|~'")
                .columns("id: int")
                .gives("id, v", "1|a|b~", "2|x~|~y");
        cases.verify();
    }

    @Test
    void aByteOrderMarkOutranksTheEncoding() {
        String text = "\uFEFFid,v\n1,Größe\n";
        cases.file("narrow", text.getBytes(UTF_8))
                .source("encoding: windows-1252")
                .gives("id, v", "1|Größe");
        cases.file("little", text.getBytes(UTF_16LE)).gives("id, v", "1|Größe");
        cases.file("big", text.getBytes(UTF_16BE)).source("encoding: utf-16le").gives("id, v", "1|Größe");
        cases.saved("records.jsonl", "\uFEFF{\"v\": \"Größe\"}\n".getBytes(UTF_16LE))
                .gives("v", "Größe");
        cases.verify();
    }

    @Test
    void aProjectsFilesMayBeUtf16() throws IOException {
        sandbox.data("a.csv", "v\nGröße\n").project("bronze/a.yaml", "").project("silver/b.sql", "");
        Path project = sandbox.options().project();
        Files.writeString(project.resolve("bronze/a.yaml"), "\uFEFFsource: {file: a.csv}\r\n", UTF_16BE);
        Files.writeString(project.resolve("silver/b.sql"), "\uFEFFselect v -- ö\r\nfrom bronze.a\r\n", UTF_16LE);
        sandbox.load();
        assertThat(sandbox.value("select v from silver.b")).isEqualTo("Größe");
    }
}
