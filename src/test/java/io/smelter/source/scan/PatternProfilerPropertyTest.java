package io.smelter.source.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.source.convert.Conversion;
import io.smelter.source.spool.Spool;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever typing leaves out for a column's outlines, it gives the same values, rejects, warnings and errors. */
class PatternProfilerPropertyTest {
    /** A 9 stands for any digit, and DD for two that are near a limit of dates and times. */
    private record Family(List<String> types, List<String> templates) {}

    private static final List<String> NUMBERS = List.of(
            "tinyint", "smallint", "int", "bigint", "decimal(5,0)", "decimal(5,2)", "decimal(38,4)", "double", "real");
    private static final List<String> DATES = List.of("date", "date", "timestamp", "timestamp", "timestamptz", "time");
    private static final List<Family> FAMILIES = List.of(
            new Family(NUMBERS, List.of("9", "-9", "999", "-99999", "9".repeat(10), "9".repeat(19), "9".repeat(32))),
            new Family(NUMBERS, List.of("9", "9.9", "-999.99", "9.999", "9999.99", "0.9999", "9." + "9".repeat(29))),
            new Family(NUMBERS, List.of("9", "9,9", "-999,99", "9,999", "9999,99", "0,9999")),
            new Family(NUMBERS, List.of("99", "-99", "999", "9999", "-99999", "9".repeat(9), "9".repeat(18))),
            new Family(DATES, List.of("YYYY-DD-DD")),
            new Family(DATES, List.of("YYYY-02-DD", "YYYY-DD-31", "YYYY-01-31TDD:DD", "YYYY-12-01 23:DD:DD.99")),
            new Family(
                    DATES,
                    List.of("YYYY-DD-DD", "YYYY-DD-DD DD:DD", "YYYY-DD-DDTDD:DD:DD", "YYYY-DD-DD DD:DD:DD.999999")),
            new Family(
                    DATES,
                    List.of("YYYY-9-9 9:DD:DD.9", "YYYY-DD-DDTDD:DDZ", "YYYY-DD-DD DD:DD:DD+DD:DD", "DD:DD:DD.99")),
            new Family(DATES, List.of("DD.DD.YYYY", "9.DD.YYYY", "DD.DD.YYYY DD:DD")),
            new Family(DATES, List.of("DD/DD/YYYY", "9/9/YYYY", "9/DD/YYYY 9:DD:DD")),
            new Family(DATES, List.of("DD-DD-YYYY")),
            new Family(List.of("text(2)", "text(4)", "boolean"), List.of("9", "a😀", "😀😀", "true", " a")));
    private static final List<String> STRAYS = List.of(
            "",
            " ",
            "n/a",
            "-",
            ".",
            ",",
            "nan",
            "inf",
            "infinity",
            "epoch",
            "none",
            "(x)",
            "am",
            " 9",
            "9 ",
            "9-",
            "+9",
            "9e9",
            "0x9",
            "9_9",
            ".9",
            "9.",
            "9.9",
            "9,9",
            "9.999.999",
            "YYYY/DD/DD",
            "YYYY-DD-DD DD:DD:DD.9999999");
    private static final List<String> PAIRS = List.of(
            "00", "00", "01", "01", "02", "02", "11", "12", "12", "13", "23", "24", "29", "31", "32", "59", "60");

    private final Random random = new Random(1);

    @TempDir
    Path folder;

    @Test
    void typingByOutlinesEqualsTypingWithout() throws IOException {
        int shortcuts = 0;
        try (Spool spool = Spool.open();
                Warehouse warehouse =
                        Engines.inMemory(new Warehouse.Options(1, List.of(folder.toRealPath()), null, null));
                Session session = warehouse.session()) {
            for (int round = 0; round < Integer.getInteger("rounds", 200); round++) {
                Family family = pick(FAMILIES);
                List<String> values = values(family);
                ColumnConversion column = column(session.dialect(), SqlType.parse(pick(family.types())));
                boolean european = random.nextBoolean();
                Query text =
                        random.nextBoolean() ? inFile(values, session.dialect()) : inSql(values, session.dialect());
                List<Outcome> both = Stream.of(shape(values, european), TextShape.unknown(european))
                        .map(shape -> {
                            List<Object> seen = new ArrayList<>();
                            return typed(
                                    new Workspace(warehouse, spool, session, seen::add), text, column, shape, seen);
                        })
                        .toList();

                assertThat(both.get(0).seen())
                        .as("%s as %s", values, column)
                        .isEqualTo(both.get(1).seen());
                shortcuts += both.get(0).sql().contains("regexp_full_match") ? 0 : 1;
            }
        }
        assertThat(shortcuts).isGreaterThan(30);
    }

    private record Outcome(String sql, List<Object> seen) {}

    private static Query inSql(List<String> values, Dialect dialect) {
        return Query.of(values.stream().map(dialect::text).collect(joining(", ", "select unnest([null, ", "]) as v")));
    }

    /** DuckDB's reader takes over a bare cast, with code of its own. */
    private Query inFile(List<String> values, Dialect dialect) throws IOException {
        Path file = Files.write(folder.toRealPath().resolve("values.csv"), values);
        return Query.of(
                "select v from read_csv(%s, auto_detect = false, header = false, delim = ';', columns = {v: 'varchar'})"
                        .formatted(dialect.text(file.toString())));
    }

    private static Outcome typed(
            Workspace workspace, Query text, ColumnConversion column, TextShape shape, List<Object> seen) {
        Batch read = Batch.of(new Relation(workspace.load(), text, List.of(column.from())));
        try {
            Batch shaped = new Batch(read.rows(), read.traced(), OptionalLong.empty(), Map.of("v", shape));
            Batch typed = Conversion.apply(workspace, shaped, List.of(column), name -> false);
            String verdicts = "v::text, " + Trace.REASON + " is null";
            assertThat(all(workspace, typed.rows().query().select(verdicts)))
                    .isEqualTo(all(workspace, typed.traced().select(verdicts)));
            seen.addAll(all(workspace, typed.traced().select("v::text, " + Trace.REASON + ", " + Trace.VALUE)));
            return new Outcome(typed.traced().sql(), seen);
        } catch (Failure ambiguity) {
            assertThat(ambiguity).hasMessageContaining("Say which");
            return new Outcome("regexp_full_match", List.of(ambiguity.getMessage()));
        }
    }

    private static List<List<Object>> all(Workspace workspace, Query query) {
        List<List<Object>> all = new ArrayList<>();
        try (Rows rows = workspace.load().stream(query.sql())) {
            for (Object[] row; (row = rows.next()) != null; ) {
                all.add(Arrays.asList(row));
            }
        }
        return all;
    }

    private static TextShape shape(List<String> values, boolean european) {
        PatternProfiler outlines = new PatternProfiler();
        for (String value : values) {
            byte[] bytes = value.getBytes(StandardCharsets.UTF_8);
            outlines.add(Arrays.copyOf(bytes, bytes.length + Long.BYTES), 0, bytes.length);
        }
        return outlines.shape(values.stream().mapToInt(String::length).max().orElseThrow(), european);
    }

    private ColumnConversion column(Dialect dialect, SqlType type) {
        @Nullable String mark = type.isNumber() && random.nextInt(3) == 0 ? pick(List.of(".", ",")) : null;
        @Nullable String defaultText = type.isNumber() && random.nextInt(3) == 0 ? "7" : null;
        ColumnRule rule = new ColumnRule(
                "v",
                "v",
                new ColumnRule.Cleaning(false, null, List.of(), List.of(), Optional.empty()),
                new ColumnRule.TypeOptions(defaultText, type, null, mark, null, false),
                new ColumnRule.Constraints(false, null, null, List.of()),
                null,
                true,
                null);
        return new ColumnConversion(
                dialect.column("v", SqlType.TEXT), dialect.column("v", type), ColumnConversion.Need.OPTIONAL, rule);
    }

    private List<String> values(Family family) {
        List<String> templates = Stream.generate(() -> pick(family.templates()))
                .limit(1 + random.nextInt(3))
                .toList();
        return Stream.concat(
                        Stream.generate(() -> pick(templates)).limit(pick(List.of(2, 5, 200))),
                        Stream.generate(() -> pick(STRAYS)).limit(Math.max(0, random.nextInt(5) - 2)))
                .map(template -> Pattern.compile("9|DD|YYYY")
                        .matcher(template)
                        .replaceAll(part -> switch (part.group()) {
                            case "9" -> pick(List.of("0", "0", "1", "2", "5", "9"));
                            case "DD" -> pick(PAIRS);
                            default -> pick(List.of("0000", "0001", "1582", "2024", "2026", "9999"));
                        }))
                .toList();
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
