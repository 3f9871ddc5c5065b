package io.smelter.suite;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Files whose values stand at fixed positions. */
class FixedWidthTest extends EngineSuite {
    private static final String COLUMNS = "id: {at: 1-4, type: int}, name: {at: 5-10}, qty: {at: 11-14, type: int}";
    private static final String ALL = "id, name, qty";

    @Test
    void valuesAreCutByCharactersAndLoseTheirPadding() {
        FileCases cases = new FileCases(sandbox);
        cases.file("plain", "\uFEFF0001Bolt    12\r\n\r\n   2Größe😀0003\r\n0003      7\r\n\u001A")
                .source("format: fixed")
                .columns(COLUMNS)
                .gives(ALL, "1|Bolt|12", "2|Größe😀|3", "3|null|7");
        cases.file("latin", "0001Größe   12 filler\n".getBytes(ISO_8859_1))
                .source("encoding: iso-8859-1")
                .columns(COLUMNS)
                .gives(ALL, "1|Größe|12");
        cases.file("report", "Stock\n\nid  name  qty\n--- ----- ----\n1   Bolt    12\n\n(1 rows affected)\n")
                .source("header: true")
                .columns(COLUMNS)
                .gives(ALL, "1|Bolt|12");
        cases.file("trimmed", "0001Bolt\n0002Nut      3\n")
                .source("short_rows: pad")
                .columns(COLUMNS + ", file: {from: _file}")
                .gives("qty, file", "null|trimmed.csv", "3|trimmed.csv");
        cases.verify();
    }

    @Test
    void aLineWhoseValuesMayHaveMovedIsAReject() {
        FileCases cases = new FileCases(sandbox);
        cases.file("moved", "0001Bolt  0012\n".repeat(8) + "0002Nut\n0003Cog   001\n0004Washers0012\n0005Größ0012\n")
                .columns(COLUMNS)
                .allowingRejects()
                .selects("count(*), sum(qty)", "8|96")
                .rejects(
                        "moved.csv:9: the row has 7 characters",
                        "moved.csv:10: the row has 13 characters, which cuts 'qty'",
                        "moved.csv:11: the row has 15 characters where the others have 14",
                        "moved.csv:12: the row is padded to 14 bytes");
        cases.file("bad_value", "0001Bolt  0012\n0002Nut   00x3\n")
                .columns(COLUMNS)
                .fails("bad_value.csv:2: qty '00x3'");
        cases.file("unbroken", "0001Bolt  00120002Nut   0003").columns(COLUMNS).fails("one line");
        cases.file("unplaced", "0001Bolt  0012\n")
                .columns(COLUMNS + ", city: text")
                .fails("'city' has no position");
        cases.file("named", "a   b   \nx   y   \n")
                .columns("a: {at: 1-4}, b: {at: 5-8}")
                .fails("named.csv:1", "is a header");
        cases.verify();
    }

    /** A blank last line keeps a file from being read in place, so each file is read in both ways. */
    @Test
    void randomFilesGiveTheirValuesInPlaceAndStreamed() {
        Map<String, List<String>> expected = new HashMap<>();
        Random random = new Random(7);
        FileCases cases = new FileCases(sandbox);
        List<String> letters = List.of("a", "Z", " ", "\"", ",", "#", "\\", "é", "日", "😀", "\u0301", "\u00A0");
        for (int round = 0; round < 6; round++) {
            String lineEnd = random.nextBoolean() ? "\n" : "\r\n";
            boolean hasHeader = round % 2 == 0;
            StringBuilder text =
                    new StringBuilder((round % 3 == 0 ? "\uFEFF" : "") + (hasHeader ? "name \"id" + lineEnd : ""));
            List<String> rows = new ArrayList<>();
            // The first file spans several of the scanner's chunks.
            for (int id = 0; id < (round == 0 ? 25_000 : 20); id++) {
                String name = random.ints(5, 0, round == 1 ? 7 : letters.size())
                        .mapToObj(letters::get)
                        .collect(joining());
                text.append(name).append("%6d".formatted(id)).append(lineEnd);
                rows.add(id + "|" + (name.isBlank() ? null : name.strip()));
            }
            for (String name : List.of("regular" + round, "streamed" + round)) {
                cases.file(name, name.startsWith("regular") ? text.toString() : text + " ")
                        .source("header: " + hasHeader)
                        .columns("name: {at: 1-5, type: text(10)}, id: {at: 6-11, type: int}");
                expected.put(name, rows);
            }
        }
        sandbox.load();
        expected.forEach(
                (name, rows) -> assertThat(sandbox.rows("select id, name from bronze." + name + " order by id"))
                        .as(name)
                        .isEqualTo(rows));
    }

    @Test
    void positionsThatCannotBeRightAreProjectErrors() {
        Map.of(
                        "source: {file: a.txt, format: fixed}", "position",
                        "source: {file: a.txt}\ncolumns: {a: {at: 5-2}}", "counted from 1",
                        "source: {file: a.txt}\ncolumns: {a: {at: 0-2}}", "counted from 1",
                        "source: {file: a.txt, format: csv}\ncolumns: {a: {at: 1-2}}", "'at' does not apply to csv",
                        "source: {file: a.txt}\ncolumns: {card: {at: 1-16, mask: last4}, bank: {at: 1-6}}",
                                "in the clear")
                .forEach((yaml, problem) -> assertThatThrownBy(sandbox.project("bronze/t.yaml", yaml)::smelter)
                        .hasMessageContaining(problem));
    }
}
