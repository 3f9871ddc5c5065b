package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.smelter.project.Source;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds a file's separator and header: by the names it should have, or else by the shape of its first rows. */
final class LayoutFinder {
    private static final String DELIMITERS = ",;\t|";
    private static final int SAMPLE_CHARS = 1 << 20;
    private static final int SAMPLE_RECORDS = 100;
    private static final int MAX_COLUMNS = 1000;

    /** One way to read the sample. The header's index is -1 without one. */
    private record Reading(char delimiter, List<CsvRecord> records, int header) {
        List<String> headerFields() {
            return records.get(header).getFields().stream().map(String::strip).toList();
        }

        List<CsvRecord> rows() {
            return records.subList(header + 1, records.size());
        }

        long rowsOfWidth(int width) {
            return rows().stream()
                    .filter(row -> row.getFieldCount() == width || filledWidth(row.getFields()) == width)
                    .count();
        }
    }

    private final DataFile file;
    private final Source.File source;
    private final List<String> expected;

    /** Without a header, the expected names are the file's columns in order. */
    LayoutFinder(DataFile file, Source.File source, List<String> expected) {
        this.file = file;
        this.source = source;
        this.expected = expected;
    }

    CsvLayout find() {
        String sample = sample();
        List<Reading> readings = Objects.requireNonNullElse(source.delimiter(), DELIMITERS)
                .chars()
                .mapToObj(delimiter -> new Reading((char) delimiter, records(sample, (char) delimiter), -1))
                .toList();
        if (!source.header()) {
            return layout(
                    best(readings, Comparator.comparing(reading -> reading.rowsOfWidth(expected.size()))), expected);
        }
        if (readings.stream().anyMatch(reading -> reading.records().isEmpty())) {
            throw file.failure(1, "The file is empty: it has not even a header. Export it again.");
        }
        Reading reading = byExpectedNames(readings).orElseGet(() -> byShape(readings));
        return layout(reading, names(reading));
    }

    private Optional<Reading> byExpectedNames(List<Reading> readings) {
        Set<String> wanted = expected.stream().map(Names::fold).collect(Collectors.toSet());
        Function<Reading, Long> matches = reading -> reading.headerFields().stream()
                .map(Names::fold)
                .distinct()
                .filter(wanted::contains)
                .count();
        List<Reading> candidates = readings.stream()
                .flatMap(reading -> IntStream.range(0, reading.records().size())
                        .mapToObj(index -> new Reading(reading.delimiter(), reading.records(), index)))
                .filter(reading -> matches.apply(reading) > 0)
                .toList();
        if (candidates.isEmpty()) {
            return Optional.empty();
        }
        long most = matches.apply(best(candidates, Comparator.comparing(matches)));
        // Among equals the first line wins, unless it is a title that happens to be a column's name.
        return candidates.stream()
                .filter(reading -> matches.apply(reading) == most)
                .min(Comparator.comparing((Reading reading) -> filledWidth(reading.headerFields()) == 1)
                        .thenComparing(Reading::header));
    }

    private Reading byShape(List<Reading> readings) {
        Function<Reading, Long> agreement = reading -> reading.rowsOfWidth(filledWidth(reading.headerFields()));
        List<Reading> tables = new ArrayList<>();
        for (Reading reading : readings) {
            IntStream.range(0, reading.records().size())
                    .filter(index -> filledWidth(reading.records().get(index).getFields()) > 1)
                    .mapToObj(index -> new Reading(reading.delimiter(), reading.records(), index))
                    .findFirst()
                    .filter(table -> table.header() == 0
                            || agreement.apply(table) * 2 > table.rows().size())
                    .ifPresent(tables::add);
        }
        if (tables.isEmpty()) {
            return new Reading(readings.get(0).delimiter(), readings.get(0).records(), 0);
        }
        Reading table = best(
                tables, Comparator.comparing(agreement).thenComparing(reading -> filledWidth(reading.headerFields())));
        CsvRecord header = table.records().get(table.header());
        if (table.header() > 0 && !isEvidentTitle(table.records().get(table.header() - 1), header)) {
            throw file.failure(
                    header.getStartingLineNumber(),
                    "Either this is the header, under a title, or the file has one"
                            + " column. Declare the columns' names under 'columns'.");
        }
        int width = filledWidth(table.headerFields());
        if (table.rows().size() > 2
                && agreement.apply(table) == 0
                && table.rows().stream().allMatch(row -> filledWidth(row.getFields()) > width)) {
            throw file.failure(
                    header.getStartingLineNumber(),
                    "This line has fewer fields than all that follow. If it is a"
                            + " title, declare the columns' names under 'columns'.");
        }
        return table;
    }

    /** Padded to the table's width by a spreadsheet, set off by an empty line, or Excel's own hint. */
    private static boolean isEvidentTitle(CsvRecord above, CsvRecord header) {
        return above.getFieldCount() > 1
                || header.getStartingLineNumber() > above.getStartingLineNumber() + 1
                || above.getField(0).matches("(sep=|#).*");
    }

    private List<String> names(Reading reading) {
        List<String> header = reading.headerFields();
        int width = Math.max(
                filledWidth(header),
                Math.min(
                        header.size(),
                        reading.rows().stream()
                                .mapToInt(row -> filledWidth(row.getFields()))
                                .max()
                                .orElse(0)));
        long line = reading.records().get(reading.header()).getStartingLineNumber();
        if (width > MAX_COLUMNS) {
            throw file.failure(
                    line,
                    "The header has " + width + " columns, and the limit is " + MAX_COLUMNS + ". Split the file.");
        }
        List<String> names = new ArrayList<>();
        for (int i = 0; i < width; i++) {
            String name = header.get(i).isEmpty() ? "column" + (i + 1) : header.get(i);
            if (Names.contains(names, name)) {
                throw file.failure(line, "The header has '" + name + "' twice. Rename one, or use header: false.");
            }
            names.add(name);
        }
        return names;
    }

    private CsvLayout layout(Reading reading, List<String> names) {
        boolean header = reading.header() >= 0;
        int width = header ? reading.headerFields().size() : names.size();
        // One row with a field too many has shifted; a separator at the end of every row is a habit.
        boolean trailing = reading.rows().size() > 1
                && reading.rows().stream()
                        .allMatch(row -> row.getFieldCount() == width + 1
                                && row.getField(width).isBlank());
        return new CsvLayout(
                file,
                source.encoding(),
                reading.delimiter(),
                names,
                header ? reading.records().get(reading.header()).getStartingLineNumber() : 0,
                trailing ? width + 1 : names.size(),
                trailing ? width + 1 : width);
    }

    private String sample() {
        try (Reader text = file.open(source.encoding())) {
            StringBuilder sample = new StringBuilder();
            char[] chunk = new char[8192];
            long lines = 0;
            for (int read;
                    sample.length() < SAMPLE_CHARS && lines <= 2 * SAMPLE_RECORDS && (read = text.read(chunk)) > 0; ) {
                for (int i = 0; i < read; i++) {
                    if (CsvScan.isNotText(chunk[i])) {
                        throw file.notInEncoding(
                                (sample.append(chunk, 0, i) + ".").lines().count(), source.encoding());
                    }
                    lines += chunk[i] == '\n' ? 1 : 0;
                }
                sample.append(chunk, 0, read);
            }
            int lastLineEnd = Math.max(sample.lastIndexOf("\n"), sample.lastIndexOf("\r"));
            return text.read() < 0 || lastLineEnd < 0 ? sample.toString() : sample.substring(0, lastLineEnd);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static List<CsvRecord> records(String sample, char delimiter) {
        // The delimiter may be the wrong one, so nothing counts as an error yet.
        return parser(delimiter).allowExtraCharsAfterClosingQuote(true).ofCsvRecord(sample).stream()
                .filter(record -> filledWidth(record.getFields()) > 0)
                .limit(SAMPLE_RECORDS)
                .toList();
    }

    static CsvReader.CsvReaderBuilder parser(char delimiter) {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .commentCharacter('\0')
                .allowExtraFields(true)
                .allowMissingFields(true);
    }

    /** How many fields there are up to the last that is not blank. */
    static int filledWidth(List<String> fields) {
        int width = fields.size();
        while (width > 0 && fields.get(width - 1).isBlank()) {
            width--;
        }
        return width;
    }

    /** The first of the best, so that the comma wins a tie. */
    private static Reading best(List<Reading> readings, Comparator<Reading> order) {
        return Collections.max(readings, order);
    }
}
