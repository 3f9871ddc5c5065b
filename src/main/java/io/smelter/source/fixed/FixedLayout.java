package io.smelter.source.fixed;

import io.smelter.error.ErrorCode;
import io.smelter.project.FileOptions;
import io.smelter.project.FixedField;
import io.smelter.source.input.BinaryContent;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.CandidateLayout;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.Surroundings;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.ItemReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How one fixed-width file is laid out, as far as its first lines show.
 *
 * @param fields in the order of the table's names
 * @param lineChars the length that most lines have, or 0 if they differ
 * @param lineBytes likewise in bytes of UTF-8, or 0 if the file is not padded by them
 */
record FixedLayout(Layout table, List<FixedField> fields, int lineChars, int lineBytes) {
    /** A lone line of this many records is a file without line ends, and not a record with a long filler. */
    private static final int MANY_RECORDS = 10;

    static FixedLayout find(DataFile file, FileOptions options) {
        BinaryContent.refuse(file);
        List<FixedField> fields = options.fields();
        List<Line> sample =
                new FileContents<Line>(file, () -> lines(file, options.encoding())).first(LayoutFinder.SAMPLE_LINES);
        List<String> names = fields.stream().map(FixedField::name).toList();
        CandidateLayout reading = CandidateLayout.withoutHeader(
                "",
                sample.stream()
                        .map(line ->
                                new Line(line.number(), 1, split(line.fields().get(0), fields)))
                        .toList());
        if (options.header()) {
            reading = header(file, reading, new LayoutFinder(file, options, names));
        }
        Layout table = new Layout(
                file, names, names, reading.headerLine(), Surroundings.of(reading), names.size(), names.size());
        List<String> rows = sample.stream()
                .filter(line -> table.isInTable(line.number()))
                .map(line -> line.fields().get(0))
                .toList();
        int end = fields.stream().mapToInt(FixedField::end).max().orElseThrow();
        if (sample.size() == 1 && rows.size() == 1) {
            requireLineEnds(file, rows.get(0), end);
        }
        int bytes = file.encoding(options.encoding()).equals(StandardCharsets.UTF_8)
                ? commonLength(rows, FixedLayout::bytes, end)
                : 0;
        // Lines that all have as many letters beyond ASCII are padded by characters, unless that leaves them too short.
        boolean isPaddedByBytes =
                rows.stream().map(FixedLayout::chars).anyMatch(chars -> chars == bytes || chars < end);
        return new FixedLayout(table, fields, commonLength(rows, FixedLayout::chars, end), isPaddedByBytes ? bytes : 0);
    }

    /** Takes the underlined line for the header, or else the first that has the most of the columns' names. */
    private static CandidateLayout header(DataFile file, CandidateLayout reading, LayoutFinder finder) {
        return reading.withEachHeader()
                .max(Comparator.comparing(finder::expectedNamesIn)
                        .thenComparing(table -> table.headerIndex() < 3 && table.isUnderlined())
                        .thenComparing(table -> -table.headerIndex()))
                .orElseThrow(() -> file.failure(
                        1, ErrorCode.EMPTY_INPUT, "The file is empty: it has not even a header. Export it again."));
    }

    private static void requireLineEnds(DataFile file, String onlyLine, int end) {
        if (chars(onlyLine.stripTrailing()) > end
                && (chars(onlyLine) % end == 0 || chars(onlyLine) > MANY_RECORDS * end)) {
            throw file.failure(
                    1,
                    ErrorCode.AMBIGUOUS_LAYOUT,
                    "The file is one line that could hold several records. Put each on a line of its own or, if it is one"
                            + " record, declare its last field too, with store: false.");
        }
    }

    /** Gives the length that two thirds of the rows have, if it reaches the last field's end. Otherwise gives 0. */
    private static int commonLength(List<String> rows, ToIntFunction<String> length, int end) {
        return rows.stream()
                .collect(Collectors.groupingBy(length::applyAsInt, Collectors.counting()))
                .entrySet()
                .stream()
                .filter(same -> same.getKey() >= end && same.getValue() * 3 >= rows.size() * 2L)
                .mapToInt(Map.Entry::getKey)
                .findFirst()
                .orElse(0);
    }

    /** Reads the lines that are not blank, each as one field. DOS ends a file with Ctrl-Z, which counts as blank. */
    static ItemReader<Line> lines(DataFile file, Charset encoding) throws IOException {
        BufferedReader text = file.openLines(encoding);
        return new ItemReader<>() {
            private long number;

            @Override
            public @Nullable Line next() throws IOException {
                for (String line; (line = text.readLine()) != null; ) {
                    number++;
                    if (!line.isBlank() && !line.equals("\u001A")) {
                        return new Line(number, 1, List.of(line));
                    }
                }
                return null;
            }

            @Override
            public void close() throws IOException {
                text.close();
            }
        };
    }

    /** Cuts a line into its values, without their padding. */
    static List<String> split(String line, List<FixedField> fields) {
        List<String> values = new ArrayList<>(fields.size());
        int chars = chars(line);
        for (FixedField field : fields) {
            values.add(between(line, chars, field).strip());
        }
        return values;
    }

    /** Gives as much of a field as the line has, which is {@code chars} characters long. */
    static String between(String line, int chars, FixedField field) {
        int start = Math.min(field.start(), chars);
        int end = Math.min(field.end(), chars);
        return chars == line.length()
                ? line.substring(start, end)
                : line.substring(line.offsetByCodePoints(0, start), line.offsetByCodePoints(0, end));
    }

    static int chars(String line) {
        return line.codePointCount(0, line.length());
    }

    static int bytes(String line) {
        return line.getBytes(StandardCharsets.UTF_8).length;
    }
}
