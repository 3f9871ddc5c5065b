package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Reject;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The spellings that each type takes and refuses. A line is a text, an arrow and its value, or a text to reject. */
class ColumnTypesTest extends EngineSuite {
    private static final String ARROW = " -> ";

    private FileCases cases;
    private int tables;

    @BeforeEach
    void openCases() {
        cases = new FileCases(sandbox);
    }

    @Test
    void wholeNumbers() {
        column("int", """
                3.0 -> 3
                +007 -> 7
                 -2147483648 -> -2147483648
                −4 -> -4
                (5) -> -5
                6- -> -6
                1,234,567 -> 1234567
                4.20E+02 -> 420
                1.5
                4.25E+01
                2147483648
                1e3
                1.23457E+8
                1_000
                0x10
                1,23
                (-5)
                12 kg
                n/a""");
        // Digits and minus signs alone take a shorter way.
        column("int", "007 -> 7\n-1 -> -1\n-\n--1\n1-2\n2147483648");
        column("int", "7 -> 7\n6- -> -6");
        column("bigint", "9007199254740993.0 -> 9007199254740993\n9223372036854775808");
        column("smallint", "-32768 -> -32768\n32768");
        column("tinyint", "255 -> 255\n256\n-1");
        cases.verify();
    }

    @Test
    void decimalsAndDoubles() {
        column("'decimal(6,2)'", """
                12.340 -> 12.34
                .5 -> 0.50
                -9999.99 -> -9999.99
                1,234.5 -> 1234.50
                1'234.5 -> 1234.50
                (19.99) -> -19.99
                1.2345E+03 -> 1234.50
                -5e-2 -> -0.05
                12.345
                1.2345e1
                1e-39
                1e99
                10000
                $5
                5%
                .
                NaN""");
        column(
                "'decimal(38,10)'",
                "1234567890123456789012345678.0123456789 -> 1234567890123456789012345678.0123456789");
        column("double", "0.1 -> 0.1\n-1.5E3 -> -1500.0\n0e5 -> 0.0\n1e999\n1e-999\nNaN\ninf\n1d\n1.2.3");
        column("real", "0.5 -> 0.5\n1e39");
        cases.verify();
    }

    @Test
    void theDecimalMarkIsProvenOrAskedFor() {
        String price = "price: 'decimal(12,3)'";
        cases.file("german", "id;price\n1;1.234,50\n2;7,25\n3;1.234\n4;.\n")
                .columns(price)
                .allowingRejects()
                .gives("price", "1234.500", "7.250", "1234.000");
        cases.file("french", "id;price\n1;1\u202F234,567\n").columns(price).gives("price", "1234.567");
        cases.file("plain", "id,price\n1,1.234\n").columns(price).gives("price", "1.234");
        cases.file("unclear_point", "id;price\n1;1.234\n2;.\n").columns(price).fails("'price'", "1.234", "decimal:");
        cases.file("unclear_comma", "id,price\n1,\"1,234\"\n").columns(price).fails("'price'", "decimal:");
        cases.file("both_marks", "id;price\n1;1,5\n2;2.5\n3;1,234\n")
                .columns(price)
                .fails("'price'", "decimal:");
        cases.file("grouped", "id;n\n1;1.200\n2;3\n")
                .columns("n: int")
                .gives("n", "1200", "3")
                .warns("'n'", "1.200", "decimal:");
        cases.file("one_fraction", "id\tn\n1\t2.000\n2\t3.000\n3\t1.500\n")
                .columns("n: int")
                .fails("'n'", "decimal:");
        cases.file("ungrouped", "id;n\n1;5000\n2;1.125\n").columns("n: int").fails("'n'", "decimal:");
        column("{type: 'decimal(12,3)', decimal: ','}", "1.234 -> 1234.000\n1,234 -> 1.234\n1.5");
        column("{type: 'decimal(12,3)', decimal: '.'}", "1.234 -> 1.234\n1,234 -> 1234.000\n1,5\n1 234,567");
        cases.verify();
    }

    @Test
    void dates() {
        column("date", """
                2024-02-29 -> 2024-02-29
                2026-1-5 -> 2026-01-05
                0001-01-01 -> 0001-01-01
                9999-12-31 00:00:00.000 -> 9999-12-31
                2026/01/31 -> 2026-01-31
                20260131 -> 2026-01-31
                31-Jan-2026 -> 2026-01-31
                March 4, 2026 -> 2026-03-04
                25/04/2026 -> 2026-04-25
                03/04/2026 -> 2026-04-03
                1/2/20265
                03/04/26
                26-03-04
                2026-02-30
                0000-01-01
                2026-01-31 14:30
                46053
                infinity""");
        column("date", "4/25/2026 -> 2026-04-25\n3/4/2026 -> 2026-03-04");
        column("date", "1-12-2026 -> 2026-12-01\n25-1-2026 -> 2026-01-25");
        column("{type: date, format: MM/dd/yyyy}", "03/04/2026 -> 2026-03-04\n25/04/2026\n03/04/26\ninfinity");
        column("{type: date, format: dd.MM.yy}", "03.04.68 -> 2068-04-03\n03.04.69 -> 1969-04-03");
        cases.file("unclear", "d\n03/04/2026\n05/04/2026\n").columns("d: date").fails("'d'", "format: \"dd/MM/yyyy\"");
        cases.file("two_hands", "d\n25.04.2026\n03/04/2026\n")
                .columns("d: date")
                .fails("'d'", "format:");
        cases.file("both_orders", "d\n25/04/2026\n04/25/2026\n03/04/2026\n")
                .columns("d: date")
                .fails("format:");
        cases.verify();
    }

    @Test
    void times() {
        column(
                "time",
                "9:05 -> 09:05:00\n23:59:59.123456 -> 23:59:59.123456\n12:30 AM -> 00:30:00\n24:00\n9:5\n13:00 PM\n9");
        column("timestamp", """
                2026-01-31T14:30:00.120000000 -> 2026-01-31T14:30:00.12
                2026-01-31 -> 2026-01-31T00:00:00
                2026-03-29 2:30 -> 2026-03-29T02:30:00
                1/31/2026, 12:05:00 PM -> 2026-01-31T12:05:00
                31 Jan 2026 2:30pm -> 2026-01-31T14:30:00
                2026-01-31 14:30:60
                2026-01-31 14:30:00 EST
                2026-01-31T14:30:00Z
                1769869800""");
        column("{type: timestamp, format: 'yyyyMMdd HH:mm'}", "20260111 10:00 -> 2026-01-11T10:00:00\n2026111 10:00");
        column("{type: timestamp, format: '%Y-%m-%d %H:%M %Z'}", "2026-01-31 10:00 EST");
        cases.file("has_offset", "t\n2026-01-01T00:30:00+02:00\n")
                .columns("t: timestamp")
                .fails("has_offset.csv:2", "use timestamptz");
        cases.file("unclear", "t\n3/4/2026 2:30:00 PM\n")
                .columns("t: timestamp")
                .fails("format: \"MM/dd/yyyy hh:mm:ss a\"");
        column("{type: timestamp, format: 'MM/dd/yyyy hh:mm:ss a'}", "3/4/2026 2:30:00 PM -> 2026-03-04T14:30:00");
        cases.verify();
    }

    @Test
    void anOffsetIsKeptWhereTheEngineHasRoomForIt() {
        String halfPast = sql("2025-12-31T22:30:00Z", "2026-01-01T00:30:00+02:00");
        column("timestamptz", """
                2026-01-01T00:30:00+02:00 -> %1$s
                2026-01-01 0:30 +0200 -> %1$s
                2026-01-01 00:30:00+02 -> %1$s
                2026-01-01 00:30:00 UTC -> 2026-01-01T00:30:00Z
                2026-01-01 00:30:00+14:30
                2026-01-01 00:30:00""".formatted(halfPast));
        column(
                "{type: timestamptz, format: 'dd/MM/yyyy HH:mm XXX'}",
                "01/01/2026 00:30 +02:00 -> " + halfPast + "\n01/01/2026 00:30");
        cases.verify();
    }

    @Test
    void aSeventhDigitIsKeptOrWarnedOf() {
        engine.assumeRealServerFor("the seventh digit of a second");
        FileCases.Case fine =
                cases.file("fine", "t\n2026-01-31 4:30:00.1234567\n").columns("t: timestamp");
        if (!engine.has(Feature.SEVEN_DIGITS)) {
            fine.gives("t", "2026-01-31T04:30:00.123456").warns("'t'", "are cut");
        } else {
            fine.gives("t", "2026-01-31T04:30:00.1234567");
        }
        cases.verify();
    }

    @Test
    void otherTypes() {
        column("text(5)", "abcde -> abcde\n日本語да -> 日本語да\nabcdef\nabcd😀");
        column("boolean", "TRUE -> true\nf -> false\nYes -> true\nn -> false\n1 -> true\n0 -> false\n2\non");
        String uuid = "694215b7-08f7-4c0d-acb1-d734ba44c0c8";
        column(
                "uuid",
                "{694215B7-08F7-4C0D-ACB1-D734BA44C0C8} -> %1$s\n%2$s -> %1$s\n694215b7"
                        .formatted(uuid, uuid.replace("-", "")));
        column("binary", "0x00ff -> 0x00FF\nCAFE -> 0xCAFE\nabc\nxy");
        column("json", "{\"a\": [1, 2]} -> {\"a\": [1, 2]}\n{a}");
        cases.file("needed", "id,v\n1, \n2,5\n")
                .columns("v: {type: int, required: true}")
                .fails("needed.csv:2: v is missing");
        cases.verify();
    }

    @Test
    void aBadValueFarDownIsFoundOnItsLine() {
        cases.file("many", "id,n\n" + "1,2\n".repeat(49_998) + "1,1.5\n1,3.0\n")
                .columns("n: int")
                .allowingRejects()
                .selects("count(*), sum(n)", "49999|99999")
                .rejects("many.csv:50000: n '1.5' is not a whole number");
        cases.verify();
    }

    @Test
    void aDecimalNeedsNoQuotesInAFlowMap() {
        column("{type: decimal(6,2)}", "1.5 -> 1.50\n1.555");
        cases.verify();
    }

    private void column(String rule, String lines) {
        List<String[]> values = lines.lines().map(line -> line.split(ARROW, -1)).toList();
        String file = IntStream.range(0, values.size())
                .mapToObj(i -> i + ",\"" + values.get(i)[0].replace("\"", "\"\"") + "\"\n")
                .collect(joining("", "n,v\n", ""));
        String[] rows = IntStream.range(0, values.size())
                .filter(i -> values.get(i).length > 1)
                .mapToObj(i -> i + "|" + values.get(i)[1])
                .toArray(String[]::new);
        List<String> refused = values.stream()
                .filter(value -> value.length == 1)
                .map(value -> value[0])
                .toList();
        cases.file("column" + ++tables, file)
                .columns("v: " + rule)
                .allowingRejects()
                .gives("n, v", rows)
                .withRejects(rejects ->
                        assertThat(rejects).as(rule).map(Reject::value).containsExactlyElementsOf(refused));
    }
}
