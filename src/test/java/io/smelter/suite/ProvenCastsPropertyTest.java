package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whole loads that take every shortcut, held against the same loads with none: read by Java, and typed by the rules. */
class ProvenCastsPropertyTest {
    private static final int COLUMNS = 3;
    private static final int MANY_ROWS = 10_500;

    /** @param edges values that have an outline of the usual ones, or nearly */
    private record Family(List<String> types, List<String> usual, List<String> edges) {}

    private static final List<Family> FAMILIES = List.of(
            family(
                    "tinyint smallint int bigint double real decimal(2,0) decimal(38,2)",
                    "0|7|07|99",
                    "255|256|-1|-0|1.0"),
            family("smallint int", "-9999|9999|-0|0012", "32767|32768|-32769|999999999|2147483648|-"),
            family(
                    "bigint double decimal(18,0) decimal(38,20)",
                    "999999999999999999|-999999999999999999|9007199254740993",
                    "9223372036854775807|9223372036854775808|-9223372036854775808"),
            family(
                    "decimal(4,2) decimal(18,2) double real",
                    "99.99|-99.99|0.1|4.35|1|-0.0",
                    "100.00|0.005|1.|.5|00.10"),
            family(
                    "date timestamp",
                    "2024-02-29|0001-01-01|9999-12-31|1582-10-10",
                    "2026-02-29|1900-02-29|0000-01-01|2026-13-01|2026-04-31|2026-01-00"),
            family(
                    "timestamp",
                    "2026-01-31 23:59|2026-01-31T23:59:59|2026-01-31|9999-12-31 23:59:59.999999|2026-03-29 02:30:00.5",
                    "2026-01-31 24:00|2026-01-31 23:60|2026-01-31 23:59:60|2026-02-30 00:00:00"));

    private final Random random = new Random(Integer.getInteger("seed", 1));

    private static Family family(String types, String usual, String edges) {
        return new Family(List.of(types.split(" ")), List.of(usual.split("\\|")), List.of(edges.split("\\|")));
    }

    @Test
    void shortcutsChangeNoRowAndNoReject(@TempDir Path folder) {
        int rounds = Integer.getInteger("rounds", 8);
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            List<String> definitions = IntStream.range(0, rounds)
                    .mapToObj(round -> twins(sandbox, round))
                    .toList();
            Run run = sandbox.load();
            SoftAssertions.assertSoftly(softly -> {
                for (int round = 0; round < rounds; round++) {
                    softly.assertThat(outcome(sandbox, run, "quick" + round))
                            .as(definitions.get(round))
                            .isEqualTo(outcome(sandbox, run, "careful" + round));
                }
            });
            assertThat(sandbox.rows("select reason from etl.rejects")).isNotEmpty();
        }
    }

    private static List<String> outcome(Sandbox sandbox, Run run, String table) {
        Step step = run.step("bronze." + table).orElseThrow();
        String rows = "select columns('^v'), count(*) from bronze.%s group by all order by all";
        String rejects = "select parse_filename(file_name), line, column_name, trim(value), reason from etl.rejects"
                + " where table_name = 'bronze.%s' order by reject_no";
        return Stream.of(
                        List.of(step.rows().toString()),
                        sandbox.rows(rows.formatted(table)),
                        sandbox.rows(rejects.formatted(table)))
                .flatMap(List::stream)
                .toList();
    }

    private String twins(Sandbox sandbox, int round) {
        List<Family> families =
                Stream.generate(() -> pick(FAMILIES)).limit(COLUMNS).toList();
        boolean isJson = round % 4 == 1;
        String ending = isJson ? ".jsonl" : ".csv";
        for (int file = random.nextInt(2); file < 2; file++) {
            boolean isLarge = round % 4 == 0 && file == 1;
            List<List<String>> rows = rows(families, isLarge ? MANY_ROWS : 6);
            List<String> lines = isJson ? json(rows) : csv(rows);
            String lineEnd = pick(List.of("\n", "\r\n"));
            String text = String.join(lineEnd, lines) + pick(List.of("", lineEnd));
            // An exponent, or line ends of both kinds, leave a file to Java.
            String irregular = isJson
                    ? text.replaceFirst("\"id\":0", "\"id\":0e0")
                    : text.replaceFirst(lineEnd, lineEnd.equals("\n") ? "\r\n" : "\n");
            sandbox.data("quick" + round + "/" + file + ending, text)
                    .data("careful" + round + "/" + file + ending, irregular);
        }
        String definition = "source: {file: 'TABLE/*" + ending + "'}\nmax_rejects: 100%\ncolumns:\n" + columns(families)
                + pick(List.of("", "", "", "where: v0 is not null\n", "reject_when: {none: v0 is null}\n"));
        for (String twin : List.of("quick", "careful")) {
            sandbox.project(
                    "bronze/" + twin + round + ".yaml",
                    definition
                            .replace("TABLE", twin + round)
                            .replace("TRIM", twin.equals("quick") ? "" : ", trim: true"));
        }
        return round + ": " + definition;
    }

    /** Some are read twice, as DuckDB parses a column straight into the type that it is cast to. */
    private String columns(List<Family> families) {
        StringBuilder columns = new StringBuilder("  id: int\n");
        for (int column = 0, count = COLUMNS + random.nextInt(3); column < count; column++) {
            int from = column < COLUMNS ? column : random.nextInt(COLUMNS);
            Family family = families.get(from);
            String type = column >= COLUMNS && random.nextInt(3) == 0 ? "text" : pick(family.types());
            String rule = pick(List.of(
                    "",
                    "",
                    "",
                    "",
                    ", on_invalid: set_null",
                    ", required: true",
                    ", default: '" + family.usual().get(0) + "'"));
            columns.append("  v%d: {from: c%d, type: '%s'%s}\n"
                    .formatted(column, from, type, type.equals("text") ? "" : rule + "TRIM"));
        }
        return columns.toString();
    }

    private List<List<String>> rows(List<Family> families, int count) {
        List<List<String>> rows = new ArrayList<>();
        for (int row = 0; row < count; row++) {
            rows.add(new ArrayList<>(families.stream()
                    .map(family -> random.nextInt(8) == 0 ? "" : pick(family.usual()))
                    .toList()));
        }
        for (int edges = random.nextInt(4) - 1; edges > 0; edges--) {
            int column = random.nextInt(COLUMNS);
            pick(rows).set(column, pick(families.get(column).edges()));
        }
        return rows;
    }

    private List<String> csv(List<List<String>> rows) {
        List<String> lines = new ArrayList<>(List.of("note,id,c0,c1,c2"));
        for (List<String> row : rows) {
            lines.add(row.stream()
                    .map(value -> random.nextInt(4) == 0 ? '"' + value + '"' : value)
                    .collect(joining(",", "x," + lines.size() + ",", "")));
        }
        return lines;
    }

    private List<String> json(List<List<String>> rows) {
        List<Boolean> asNumbers =
                Stream.generate(random::nextBoolean).limit(COLUMNS).toList();
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder("{\"id\":" + lines.size());
            for (int column = 0; column < COLUMNS; column++) {
                String value = row.get(column);
                boolean isBare = asNumbers.get(column) && value.matches("-?(0|[1-9]\\d*)(\\.\\d+)?");
                String token = value.isEmpty() && random.nextInt(4) > 0 ? "null" : isBare ? value : '"' + value + '"';
                line.append(",\"c%d\":%s".formatted(column, token));
            }
            lines.add(line + "}");
        }
        return lines;
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
