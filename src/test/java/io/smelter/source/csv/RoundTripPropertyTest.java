package io.smelter.source.csv;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Values;
import io.smelter.testing.FileCases;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random tables, written in random dialects and spellings, read back equal. */
class RoundTripPropertyTest {
    private static final String COLUMNS =
            "n: bigint, amount: 'decimal(12,3)', born: date, seen: timestamp, paid: boolean, note: text";
    private static final Cell NULL = new Cell("", "null");

    private final Random random = new Random(1);

    private record Cell(String written, String value) {
        Cell(String written, Object value) {
            this(written, Values.format(value));
        }
    }

    private record Column(String name, List<Cell> cells) {}

    @Test
    void aTableReadsBackEqual(@TempDir Path folder) {
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            FileCases cases = new FileCases(sandbox);
            for (int table = 0; table < 40; table++) {
                int rows = 2 + random.nextInt(12);
                List<Column> columns = columns(rows);
                cases.file("t" + table, written(columns, rows))
                        .columns(COLUMNS)
                        .gives(
                                columns.stream().map(Column::name).collect(joining(", ")),
                                IntStream.range(0, rows)
                                        .mapToObj(row -> cells(columns, row)
                                                .map(Cell::value)
                                                .collect(joining("|")))
                                        .toArray(String[]::new));
            }
            cases.verify();
        }
    }

    /** The first row proves each column's spelling: it has millions, and a day past the twelfth. */
    private List<Column> columns(int rows) {
        Locale locale = pick(Locale.US, Locale.GERMANY, Locale.FRANCE, Locale.forLanguageTag("de-CH"));
        DecimalFormatSymbols symbols = DecimalFormatSymbols.getInstance(locale);
        DecimalFormat whole = new DecimalFormat(pick("0", "0.0", "#,##0", "#,##0;(#,##0)", "0;0-"), symbols);
        DecimalFormat fraction = new DecimalFormat(pick("0.000", "#,##0.###", "0.0###########E0"), symbols);
        String day = pick(
                "yyyy-MM-dd",
                "d/M/yyyy",
                "MM/dd/yyyy",
                "dd.MM.yyyy",
                "d-M-yyyy",
                "yyyy/M/d",
                "yyyyMMdd",
                "d MMM yyyy",
                "MMMM d, yyyy");
        DateTimeFormatter date = DateTimeFormatter.ofPattern(day, Locale.US);
        DateTimeFormatter stamp =
                DateTimeFormatter.ofPattern(day + pick(" HH:mm:ss", " H:mm:ss.SSS", " h:mm:ss a"), Locale.US);
        List<String> truth = pick(List.of("false", "true"), List.of("N", "Y"), List.of("0", "1"));
        List<Column> columns = new ArrayList<>(List.of(
                column("n", rows, row -> {
                    long n = row == 0 ? 1_234_567 : number();
                    return new Cell(whole.format(n), n);
                }),
                column("amount", rows, row -> {
                    BigDecimal amount = BigDecimal.valueOf(row == 0 ? 1_234_567_891 : number(), 3);
                    return new Cell(fraction.format(amount), amount);
                }),
                column("born", rows, row -> {
                    LocalDateTime born = moment(row);
                    return new Cell(date.format(born), born.toLocalDate());
                }),
                column("seen", rows, row -> {
                    LocalDateTime seen = moment(row);
                    return new Cell(stamp.format(seen), seen);
                }),
                column("paid", rows, row -> new Cell(truth.get(row % 2), row % 2 == 1)),
                column("note", rows, row -> {
                    String note = Stream.generate(() -> pick("a", "é日", " ", ",", ";", "\t", "\"", "\\", "'", "x\ny"))
                            .limit(1 + random.nextInt(3))
                            .collect(joining());
                    return new Cell(note, note);
                })));
        Collections.shuffle(columns, random);
        return columns;
    }

    /** The numbers are never null, so that no row is empty. */
    private Column column(String name, int rows, Function<Integer, Cell> cell) {
        return new Column(
                name,
                IntStream.range(0, rows)
                        .mapToObj(
                                row -> row > 0 && !name.equals("n") && random.nextInt(6) == 0 ? NULL : cell.apply(row))
                        .toList());
    }

    private long number() {
        return random.nextInt() >> random.nextInt(32);
    }

    private LocalDateTime moment(int row) {
        LocalDateTime moment = LocalDateTime.of(1900, 1, 1, 0, 0).plusSeconds(random.nextLong(6_000_000_000L));
        return row == 0 ? moment.withDayOfMonth(25) : moment;
    }

    private String written(List<Column> columns, int rows) {
        String delimiter = pick(",", ";", "\t", "|");
        boolean tidy = random.nextBoolean();
        String separator = tidy ? delimiter : delimiter + pick("", "", " ");
        String lineEnd = tidy ? pick("\n", "\r\n") : pick("", delimiter) + pick("\n", "\r\n", "\r");
        boolean quoteAll = random.nextInt(4) == 0;
        StringBuilder text = new StringBuilder(pick("", "\uFEFF"));
        text.append(tidy ? "" : pick("", "Report\n", "Sales; by day, 2026\n\n"))
                .append(columns.stream()
                        .map(column -> pick(column.name(), column.name().toUpperCase(Locale.ROOT)))
                        .collect(joining(separator, "", lineEnd)));
        for (int row = 0; row < rows; row++) {
            text.append(tidy ? "" : pick("", "", "\n", delimiter.repeat(5) + "\r\n"))
                    .append(cells(columns, row)
                            .map(Cell::written)
                            .map(field -> quoteAll || field.contains(delimiter) || field.matches("(?s)\\s.*|.*[\"\n].*")
                                    ? '"' + field.replace("\"", "\"\"") + '"'
                                    : field)
                            .collect(joining(separator, "", lineEnd)));
        }
        return text.toString();
    }

    private static Stream<Cell> cells(List<Column> columns, int row) {
        return columns.stream().map(column -> column.cells().get(row));
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
