package io.smelter.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.Pushes;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.WebServer;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** XML documents. In expected JSON, single quotes stand for double ones. */
class XmlFilesTest extends EngineSuite {
    private static final String ORDERS = """
            <?xml version="1.0"?>
            <export xmlns="urn:shop" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:g="urn:geo">
              <header><at>2026-01-31</at></header>
              <orders>
                <order id="1">
                  <note><![CDATA[a < b]]> &amp; <!-- none -->c&#233;</note>
                  <total currency="EUR">
                    12.500
                  </total>
                  <g:address><g:city>Bonn</g:city></g:address>
                  <lines><line id="7"><sku>a</sku></line><line id="8"><sku>b</sku></line></lines>
                </order>
                <order id="2"><note/><total>3</total><g:address/><lines><line id="9"><sku>c</sku></line></lines></order>
                <order id="3"><note xsi:nil="true"/><total xsi:nil="1" currency="USD"/><lines/></order>
              </orders>
            </export>""";

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    @Test
    void attributesAndChildrenAreColumns() {
        sandbox.data("orders.xml", ORDERS);
        FileCases cases = new FileCases(sandbox);
        cases.table("plain", "orders.xml")
                .source("records: order")
                .columns("total: 'decimal(6,3)'")
                .gives(
                        "id, note, total, total.currency, address",
                        json("1|a < b & cé|12.500|EUR|{'g:city':'Bonn'}"),
                        "2||3.000|null|null",
                        "3|null|null|USD|null");
        cases.table("paths", "orders.xml")
                .source("records: orders/order")
                .columns(
                        "n: {from: '@id', type: int}, city: {from: address/city}, town: {from: 'g:address.g:city'}, currency: {from: total/@currency},"
                                + " first: {from: 'lines.line[0].sku'}, second: {from: 'lines.line[1].id'}, skus: {from: lines/line/sku}")
                .gives(
                        "n, city, town, currency, first, second, skus",
                        json("1|Bonn|Bonn|EUR|a|8|['a','b']"),
                        json("2|null|null|null|c|null|['c']"),
                        "3|null|null|USD|null|null|null");
        cases.table("exploded", "orders.xml")
                .source("records: /export/orders/order, explode: lines/line")
                .columns("order_id: {from: $.id}, line_id: {from: lines/line/@id}, sku: text")
                .gives("order_id, line_id, sku", "1|7|a", "1|8|b", "2|9|c", "3|null|null");
        cases.table("unsure", "orders.xml")
                .source("records: order, explode: lines.line")
                .columns("id: int")
                .fails("from: $.id or from: lines.line.id");
        cases.table("xpath", "orders.xml")
                .source("records: order")
                .columns("sku: {from: 'lines/line[1]/sku'}")
                .fails("counts from 0");
        cases.table("single", "orders.xml")
                .source("records: order")
                .columns("sku: {from: lines.line.sku, type: text}")
                .allowingRejects()
                .gives("id, sku", "2|c", "3|null")
                .rejects("orders.xml:5: the row has 'lines.line.sku' 2 times");
        cases.saved("own.xml", "<rates><rate code='USD'>1.1</rate><rate code='CHF'>0.9</rate></rates>")
                .gives("code, rate", "USD|1.1", "CHF|0.9");
        cases.saved("mixed.xml", "<r><p><d>Very <b>big</b> box</d></p></r>")
                .source("records: p")
                .gives("d", "Very big box");
        cases.saved("tags.xml", "<r><p id='1'><tag>a</tag><tag lang='de'>b</tag></p><p id='2'><tag>c</tag></p></r>")
                .source("explode: tag")
                .gives("id, tag, lang", "1|a|null", "1|b|de", "2|c|null");
        cases.saved("whole.xml", "<r><p id='1'><a>x</a></p></r>")
                .source("raw: true")
                .gives("payload", json("{'@id':'1','a':'x'}"));
        cases.verify();
    }

    @Test
    void whatOneRecordShowsHoldsForAll() {
        String many = "<p><tag>a</tag><m:title>media</m:title></p>".repeat(200);
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "late.xml",
                        "<r xmlns:m='urn:m'>" + many
                                + "<p><tag>b</tag><tag>c</tag><title>own</title><m:title>other</m:title></p></r>")
                .selects(
                        "distinct cast(tag as varchar(20)), title, \"m:title\"",
                        json("['a']|null|media"),
                        json("['b','c']|own|other"));
        cases.saved("later.xml", "<r>" + "<p a='1'/>".repeat(1100) + "<p b='2'/></r>")
                .selects("count(a), count(b)", "1100|1");
        cases.saved("twice.xml", "<r><p id='1'><id>x</id></p><p id='2'/></r>").gives("@id, id", "1|x", "2|null");
        cases.saved("prefixes.xml", "<r xmlns:a='urn:a' xmlns:b='urn:b'><p><a:n>1</a:n><b:n>2</b:n></p></r>")
                .columns("n: int")
                .fails("'n' could mean 'a:n', 'b:n'");
        cases.verify();
    }

    @Test
    void theRecordsAreNamedOrCertain() {
        sandbox.data("orders.xml", ORDERS).data("two.xml", "<r><live><p n='1'/></live>\n<gone><p n='2'/></gone></r>");
        FileCases cases = new FileCases(sandbox);
        cases.table("unnamed", "orders.xml").fails("records: orders/order");
        cases.table("misspelt", "orders.xml")
                .source("records: orders/ordre")
                .fails("no element", "records: orders/order");
        cases.table("places", "two.xml").source("records: p").fails("two.xml:2", "records: /r/live/p", "records: //p");
        cases.table("one", "two.xml").source("records: /r/live/p").gives("n", "1");
        cases.table("both", "two.xml").source("records: //p").gives("n", "1", "2");
        cases.saved("letters.xml", "<r><P n='1'/><p n='2'/></r>")
                .source("records: /r/p")
                .gives("n", "2");
        cases.saved("bare.xml", "<items/>").columns("id: int").gives("id");
        cases.saved("none.xml", "<answer><ok>1</ok><items/></answer>")
                .source("records: item")
                .columns("id: int")
                .gives("id");
        cases.saved("quiet.xml", "<feed><title>News</title></feed>")
                .source("records: feed/entry")
                .columns("id: int")
                .gives("id");
        cases.saved("refusal.xml", "<error code='7'/>")
                .source("records: item")
                .columns("id: int")
                .fails("no element 'item'");
        cases.verify();
    }

    @Test
    void theDeclaredEncodingCounts() {
        String document = "<?xml version='1.0' encoding='%s'?>\n<r><p n='é'/></r>";
        FileCases cases = new FileCases(sandbox);
        cases.saved("latin.xml", document.formatted("ISO-8859-1").getBytes(ISO_8859_1))
                .gives("n", "é");
        cases.saved("wide.xml", document.formatted("UTF-16").getBytes(UTF_16)).gives("n", "é");
        cases.saved("dotnet.xml", document.formatted("utf-16")).gives("n", "é");
        cases.saved("marked.xml", "\uFEFF" + document.formatted("windows-1252")).gives("n", "é");
        cases.saved("wrong.xml", document.formatted("UTF-8").getBytes(ISO_8859_1))
                .fails("wrong.xml:2", "'encoding'");
        cases.table("stated", "wrong.xml").source("encoding: windows-1252").gives("n", "é");
        cases.verify();
    }

    @Test
    void badInputIsPlacedAndBounded() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("value.xml", "<r>\n<p n='1'/>\n\n<p\nn='x'/>\n</r>")
                .columns("n: int")
                .allowingRejects()
                .gives("n", "1")
                .rejects("value.xml:4: n 'x'");
        cases.saved("cut.xml", "<r>\n<p n='1'/>\n<p n='2'/>")
                .source("records: p")
                .fails("cut.xml:3", "cut short");
        cases.saved("crossed.xml", "<r>\n<p></q></r>").fails("crossed.xml:2", "not well-formed");
        cases.saved("empty.xml", "").fails("The file is empty");
        cases.saved("deep.xml", "<a>".repeat(300)).fails("200 levels");
        cases.saved("long.xml", "<r><p><a>" + "x".repeat(8_100_000) + "</a></p></r>")
                .source("records: p")
                .fails("8 million");
        cases.saved("remark.xml", "<r><!--" + "x".repeat(8_200_000) + "--></r>").fails("8 million");
        cases.verify();
    }

    @Test
    void nothingButTheFileIsRead() {
        sandbox.data("other.txt", "private");
        try (WebServer server = new WebServer()) {
            String laughs = IntStream.range(1, 10)
                    .mapToObj(i -> "<!ENTITY e" + i + " '" + ("&e" + (i - 1) + ";").repeat(10) + "'>")
                    .collect(joining("", "<!ENTITY e0 'x'>", ""));
            FileCases cases = new FileCases(sandbox);
            cases.saved(
                            "dtd.xml",
                            "<!DOCTYPE r SYSTEM '" + server.url("/r.dtd")
                                    + "' [<!ENTITY co 'Acme'>]><r><p n='&co;'/></r>")
                    .gives("n", "Acme");
            cases.saved(
                            "local.xml",
                            "<!DOCTYPE r [<!ENTITY x SYSTEM '"
                                    + sandbox.options()
                                            .data()
                                            .resolve("other.txt")
                                            .toUri() + "'>]><r><p>&x;</p></r>")
                    .fails("external entity");
            cases.saved(
                            "remote.xml",
                            "<!DOCTYPE r [<!ENTITY % x SYSTEM '" + server.url("/x") + "'>%x;]><r><p n='1'/></r>")
                    .fails("external entity");
            cases.saved("unknown.xml", "<!DOCTYPE r SYSTEM 'r.dtd'><r><p>&uuml;</p></r>")
                    .fails("does not declare");
            cases.saved("laughs.xml", "<!DOCTYPE r [" + laughs + "]><r><p>&e9;</p></r>")
                    .fails("uses of entities");
            cases.saved("defaults.xml", "<!DOCTYPE r [" + laughs + "<!ATTLIST p n CDATA '&e9;'>]><r><p/></r>")
                    .fails("uses of entities");
            cases.saved(
                            "large.xml",
                            "<!DOCTYPE r [<!ENTITY x '" + "x".repeat(9000) + "'>]><r><p "
                                    + IntStream.range(0, 100)
                                            .mapToObj(i -> "a" + i + "='" + "&x;".repeat(800) + "'")
                                            .collect(joining(" "))
                                    + "/></r>")
                    .fails("uses of entities");
            cases.verify();
            assertThat(server.requests()).isEmpty();
        }
    }

    @Test
    void noPathEvadesAMask() {
        sandbox.data("cards.xml", "<r xmlns:c='urn:c'><p id='1'><c:card no='4111111111111111'/></p></r>");
        FileCases cases = new FileCases(sandbox);
        cases.table("masked", "cards.xml")
                .source("records: p")
                .columns("id: int, tail: {from: card/@no, mask: last4}")
                .selects("id, right(tail, 5)", "1|*1111");
        List<String> others = List.of("card.no", "c:card/no", "card[0].no", "c:card");
        for (int i = 0; i < others.size(); i++) {
            cases.table("t" + i, "cards.xml")
                    .source("records: p")
                    .columns("tail: {from: card/@no, mask: last4}, clear: {from: '" + others.get(i) + "'}")
                    .fails("would show what 'tail' masks");
        }
        cases.verify();
    }

    @Test
    void aPushTakesXml() {
        sandbox.project("bronze/t.yaml", "source: {push: true, records: item}\nwrite: append\ncolumns: {id: int}");
        byte[] body = "<items><item id='1'><name>é</name></item></items>".getBytes(ISO_8859_1);
        sandbox.smelter()
                .pushes()
                .push(
                        new Pushes.Request("bronze.t", "text/xml; charset=iso-8859-1", null, false, false),
                        new ByteArrayInputStream(body),
                        null)
                .finished()
                .orTimeout(2, TimeUnit.MINUTES)
                .join();
        assertThat(sandbox.rows("select id, name from bronze.t")).containsExactly("1|é");
    }

    @Test
    void anErrorInPlaceOfTheRecordsIsNotAnEmptyDocument() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("down.xml", "<r><error>Try later</error></r>")
                .source("records: r/o")
                .columns("id: int")
                .fails("no element 'r/o'");
        cases.verify();
    }
}
