package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.PublicData;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** JSON documents and JSON Lines. Single quotes stand for double ones. */
class JsonFilesTest extends EngineSuite {
    private static final String ORDERS = json("""
            {'meta': {'n': 2}, 'data': {'orders': [
              {'id': 1, 'shop': {'city': 'Bonn', 'at': [7.1, 50.7]}, 'items': [{'id': 7, 'sku': 'a'}, {'id': 8, 'sku': 'b'}]},
              {'id': 2, 'shop': null, 'items': []}]}, 'next': null}""");

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    @Test
    void valuesKeepTheirDigitsAndKinds() {
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "digits.jsonl",
                        json(
                                "{'a': 12345678901234567890123.456, 'b': 9007199254740993, 'c': 1.10, 'd': 1e3, 'e': {'x': 0.10}}"))
                .columns("c: text, d: int")
                .gives("a, b, c, d, e", json("12345678901234567890123.456|9007199254740993|1.10|1000|{'x':0.10}"));
        cases.saved("indented.jsonl", json("[\n{\n'n': 1\n}\n]")).fails("indented.jsonl:1", "set format: json");
        cases.saved("zeros.jsonl", json("{'c': 1.10}")).columns("c: text").gives("c", "1.10");
        cases.saved("own.jsonl", json("{'n': 2, 'x': 0.25, 's': '007'}\n{'n': 3, 'x': 1, 's': ''}\n"))
                .selects("sum(n), sum(x), max(s), count(s)", "5|1.25|007|2");
        cases.saved("strict.jsonl", json("{'n': 1.5}\n{'n': 3.0}\n{'n': '4'}\n{'n': true}"))
                .columns("n: int")
                .allowingRejects()
                .gives("n", "3", "4")
                .rejects("strict.jsonl:1: n '1.5' is not a whole number", "strict.jsonl:4: n 'true'");
        cases.saved("comma.json", json("[{'x': 1.234}, {'x': '7,25'}]"))
                .columns("x: {type: 'decimal(8,3)', decimal: ','}")
                .gives("x", "1.234", "7.250");
        cases.saved("mixed.json", json("[{'x': 1.234}, {'x': '7,25'}, {'x': '8,5'}]"))
                .columns("x: 'decimal(8,3)'")
                .allowingRejects()
                .gives("x", "7.250", "8.500")
                .rejects("mixed.json:1: x '1.234");
        cases.saved("sparse.jsonl", json("{'ID': 1}\n{'id': 2, 'late': 'x'}\n"))
                .columns("id: int, never: text")
                .gives("id, late, never", "1|null|null", "2|x|null")
                .warns("No record has never");
        cases.verify();
    }

    @Test
    void documentsOfFlatRecordsGiveWhatTheirLinesWould() {
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "exact.json",
                        json("[\n {'a': 12345678901234567890123.456,\n  's': 'é\\n\\'', 'b': true, 'z': null}\n]"))
                .gives("a, s, b, z", "12345678901234567890123.456|é\n\"|true|null");
        cases.saved("zeros.json", json("[{'c': 1.10}]")).columns("c: text").gives("c", "1.10");
        cases.saved("placed.json", json("{'data': [\n\n{'n': 1}, {'n': 2}, {'n': 'x'}, {'n': 4.5}], 'more': {}}"))
                .source("records: data")
                .columns("n: int")
                .allowingRejects()
                .gives("n", "1", "2")
                .rejects("placed.json:3: n 'x'", "placed.json:4: n '4.5'");
        cases.saved("flawed.json", json("[{'s': 'a'}, {'s': '\\ud83d'}, {'s': 'b', 's': 'c'}]"))
                .columns("s: text")
                .allowingRejects()
                .gives("s", "a")
                .rejects("flawed.json:2", "flawed.json:3");
        cases.saved("cut.json", json("[{'n': 1}, {'n': 2}")).fails("cut short");
        cases.verify();
    }

    @Test
    void pathsRecordsExplodeAndRaw() {
        sandbox.data("orders.json", ORDERS);
        FileCases cases = new FileCases(sandbox);
        cases.table("paths", "orders.json")
                .source("records: data.orders")
                .columns("id: {from: $.id}, city: {from: shop.city}, lat: {from: '$.shop.at[1]', type: 'decimal(4,1)'}")
                .gives("id, city, lat", "1|Bonn|50.7", "2|null|null");
        cases.table("exploded", "orders.json")
                .source("records: $.data.orders, explode: items")
                .columns("order_id: {from: $.id}, item: {from: items.id}, sku: text")
                .gives("order_id, item, sku", "1|7|a", "1|8|b", "2|null|null");
        cases.table("unsure", "orders.json")
                .source("records: data.orders, explode: items")
                .columns("id: int")
                .fails("from: $.id or from: items.id");
        cases.saved("tags.jsonl", json("{'id': 1, 'o': {'tags': ['a', 'b'], 'k': 1}}\n{'id': 2, 'o': {'tags': 'c'}}"))
                .source("explode: o.tags")
                .columns("tag: {from: o.tags}")
                .allowingRejects()
                .gives("id, tag, o", json("1|a|{'k':1}"), json("1|b|{'k':1}"))
                .rejects("tags.jsonl:2: the row has no array at 'o.tags'");
        cases.saved("whole.json", json("[{'a': 1.50, 'A': [null]}, 7]"))
                .source("raw: true")
                .gives("payload", json("{'a':1.50,'A':[null]}"), "7");
        cases.saved("none.json", json("{'data': []}"))
                .source("records: data")
                .columns("id: int")
                .gives("id");
        cases.saved("bare.json", "[]").source("raw: true").gives("payload");
        cases.table("misspelt", "orders.json").source("records: data.order").fails("'records'", "'orders' (an array)");
        cases.table("shallow", "orders.json").source("records: data").fails("an object with 'orders' (an array)");
        cases.table("wrapped", "orders.json").columns("id: int").fails("'meta', 'data', 'next'", "'records'");
        cases.table("flat", "orders.json")
                .source("records: data.orders, explode: lines")
                .fails("'explode'", "'id', 'shop', 'items'");
        cases.table("misfit", "orders.json").source("sheet: one").fails("'sheet' does not apply to json");
        cases.verify();
    }

    @Test
    void keysThatDifferOnlyInCaseEachGiveTheirOwnValue() {
        sandbox.data("k.json", json("[{'k': {'T': 7}}, {'k': {'t': 100, 'T': 159}}]"))
                .data("ids.jsonl", json("{'Id': 'w'}\n".repeat(150) + "{'Id': 'x', 'id': 1}"));
        FileCases cases = new FileCases(sandbox);
        cases.table("nested", "k.json")
                .columns("opens: {from: k.t, type: int}, closes: {from: k.T, type: int}")
                .gives("opens, closes", "100|159", "null|7");
        cases.table("alone", "k.json").columns("opens: {from: k.t}").gives("opens", "100", "null");
        cases.table("paths", "ids.jsonl")
                .columns("a: {from: $.id, type: int}, b: {from: $.Id}")
                .selects("distinct a, b", "1|x", "null|w");
        cases.table("named", "ids.jsonl").columns("b: {from: Id}, id: int").selects("distinct id, b", "1|x", "null|w");
        cases.table("undeclared", "ids.jsonl").selects("distinct id, id_2", "1|x", "null|w");
        cases.table("drafted", "ids.jsonl")
                .columns("id: int, Id_2: text")
                .selects("distinct id, id_2", "1|x", "null|w");
        cases.table("neither", "ids.jsonl").columns("ID: text").fails("'ID' could mean 'Id', 'id'");
        cases.saved("lacking.jsonl", json("{'t': 1}"))
                .columns("a: {from: t}, b: {from: T}")
                .gives("a, b", "1|null");
        cases.saved("arrays.json", json("{'Data': [{'n': 1}], 'data': [{'n': 2}]}"))
                .source("records: data")
                .gives("n", "2");
        cases.saved("again.json", json("{'data': [{'n': 1}], 'data': [{'n': 2}]}"))
                .source("records: data")
                .fails("the key 'data' twice");
        cases.saved("lines.json", json("[{'L': 'x', 'l': [{'t': 1, 'T': 2}, {'T': 3}]}]"))
                .source("explode: l")
                .columns("a: {from: l.t}, b: {from: l.T}, c: {from: $.L}")
                .gives("a, b, c", "1|2|x", "null|3|x");
        cases.verify();
    }

    @Test
    void twinsKeepTheirColumnsFromLoadToLoad() {
        sandbox.project(
                        "bronze/t.yaml",
                        "source: {file: '*.jsonl'}\nextract: new_files\nwrite: append\ncolumns: {inner_t: {from: k.t, type: int}}")
                .data("1.jsonl", json("{'T': 1, 't': 2, 'k': {'t': 3, 'T': 4}}"))
                .load();
        sandbox.data("2.jsonl", json("{'T': 5, 'k': {'T': 6}}\n{'T': 7, 'k': {'t': null}}"))
                .load();
        assertThat(sandbox.rows("select t, t_2, inner_t from bronze.t order by 2"))
                .containsExactly("2|1|3", "null|5|null", "null|7|null");

        sandbox.project("bronze/u.yaml", "source: {file: u.json}")
                .data("u.json", json("{'T': 1}"))
                .load("bronze.u");
        sandbox.data("u.json", json("{'t': 2, 'T': 1}")).load("bronze.u");
        assertThat(sandbox.rows("select t, t_2 from bronze.u")).containsExactly("1|2");
    }

    @Test
    void aRecreatedTableDropsAKeyThatIsGone() {
        sandbox.project("bronze/t.yaml", "source: {file: t.json}\nwrite: recreate")
                .data("t.json", json("[{'id': 1, 'note': 'x'}]"))
                .load();
        assertThat(step(sandbox.data("t.json", json("[{'id': 2}]")).load(), "bronze.t")
                        .warnings())
                .noneMatch(warning -> warning.contains("No record has"));
        assertThat(
                        sandbox.rows(
                                "select lower(column_name) from information_schema.columns where table_schema = 'bronze' and table_name = 't'"))
                .contains("id")
                .doesNotContain("note");
    }

    /** A nested value sends a file through the streaming reader; without one, DuckDB reads it where it can. */
    @Test
    void everyFormOfValueArrivesExactlyOrIsRefusedOnBothReaders() {
        FileCases cases = new FileCases(sandbox);
        String[][] exact = {
            {"-0", "text", "-0"},
            {"-0", "int", "0"},
            {"-0.0", "'decimal(2,1)'", "0.0"},
            {"1E+2", "int", "100"},
            {"25e-3", "'decimal(4,3)'", "0.025"},
            {"1E400", "", "1E400"},
            {"0.1e1", "text", "0.1e1"},
            {"-9223372036854775808", "", "-9223372036854775808"},
            {"9223372036854775808", "", "9223372036854775808"},
            {"9".repeat(39), "", "9".repeat(39)},
            {"99999999999999.9", "", "99999999999999.9"},
            {"0.00012345678901", "", "0.00012345678901"},
            {"'\\ud83d\\ude00\\/\\b\\f\\u00e9'", "", "😀/\b\fé"},
            {"'null'", "", "null"}
        };
        String[][] refused = {
            {"1E400", "double", "v '1E+400'"},
            {"1e-400", "double", "v '1E-400'"},
            {"9223372036854775808", "bigint", "v '9223372036854775808'"},
            {"1e-1", "int", "v '0.1'"},
            {"'\\ude00'", "text", "the row has a \\u escape"},
            {"1, '\\u0076': 2", "int", "the row has a key twice: 'v'"},
            {"01", "int", "the row is not valid JSON"},
            {"NaN", "double", "the row is not valid JSON"}
        };
        for (String other : List.of("0", "[]")) {
            String prefix = other.equals("0") ? "flat" : "nested";
            for (int i = 0; i < exact.length; i++) {
                cases.saved(prefix + i + ".jsonl", json("{'v': " + exact[i][0] + ", 'o': " + other + "}"))
                        .columns(exact[i][1].isEmpty() ? "" : "v: " + exact[i][1])
                        .gives("v", exact[i][2]);
            }
            for (int i = 0; i < refused.length; i++) {
                String name = prefix + "_bad" + i + ".jsonl";
                cases.saved(name, json("{'v': " + refused[i][0] + ", 'o': " + other + "}"))
                        .columns("v: " + refused[i][1])
                        .allowingRejects()
                        .gives("v")
                        .rejects(name + ":1: " + refused[i][2]);
            }
        }
        cases.verify();
    }

    @Test
    void badInputIsPlaced() {
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "broken.jsonl",
                        json(
                                "\uFEFF{'a': 1}\r\n\r\n{'a': 2\n{'a': x}\n{'a': 1, 'a': 2}\n5\n{'a': '\\ud800'}\r{'a': 3}"))
                .allowingRejects()
                .gives("a", "1", "3")
                .rejects(
                        "broken.jsonl:3: the row is not valid JSON: it is cut short",
                        "broken.jsonl:4: the row is not valid JSON near",
                        "broken.jsonl:5: the row has a key twice",
                        "broken.jsonl:6: the row is not a JSON object",
                        "broken.jsonl:7: the row has a \\u escape");
        cases.saved("cut.json", json("{'data': [{'a': 1}],\n'more':"))
                .source("records: data")
                .fails("cut.json:2", "cut short");
        cases.saved("syntax.json", json("[{'a': 1},\n{'a': 2,}]")).fails("syntax.json:2", "not valid JSON");
        cases.saved("spread.jsonl", json("[\n{'a': 1}\n]")).fails("set format: json");
        cases.saved("empty.json", " ").fails("The file is empty");
        byte[] latin = json("{'a': 'x'}\n{'a': 'é'}").getBytes(StandardCharsets.ISO_8859_1);
        cases.saved("latin.jsonl", latin).fails("latin.jsonl:2", "'encoding'");
        cases.saved("stated.jsonl", latin).source("encoding: windows-1252").gives("a", "x", "é");
        cases.saved("deep.json", "[".repeat(300)).fails("200 levels");
        cases.saved("lengthy.jsonl", json("{'a': '" + "x".repeat(8_000_000) + "'}"))
                .fails("lengthy.jsonl:1", "8 million");
        cases.saved(
                        "wide.json",
                        IntStream.range(0, 1001)
                                .mapToObj(i -> json("'k" + i + "': 1"))
                                .collect(joining(",", "{", "}")))
                .fails("1000 different columns");
        cases.verify();
    }

    @Test
    void laterFilesFitTheTable() {
        sandbox.project("bronze/t.yaml", "source: {file: '*.jsonl'}\nwrite: append")
                .data("1.jsonl", json("{'id': 1, 'n': 5, 'code': 'x'}"))
                .load();
        sandbox.data("2.jsonl", json("{'id': 2, 'n': null, 'code': 7}")).load();
        sandbox.data("3.jsonl", json("{'id': 3, 'n': 0.5}")).load();
        sandbox.load();

        assertThat(sandbox.rows("select id, n, code from bronze.t order by id"))
                .containsExactly("1|5.0|x", "2|null|7", "3|0.5|null");
    }

    @Test
    void earthquakes() {
        sandbox.using(sandbox.options().project(), PublicData.folder("earthquakes"));
        FileCases cases = new FileCases(sandbox);
        cases.table("quakes", "earthquakes.json")
                .source("records: features")
                .columns(
                        "mag: {from: properties.mag, type: 'decimal(4,2)'}, felt: {from: properties.felt}, updated: {from: properties.updated}")
                .selects(
                        "count(*), count(distinct id), sum(mag), count(*) - count(felt), max(updated)",
                        "1707|1707|2616.39|1580|1517967904877");
        cases.verify();
    }
}
