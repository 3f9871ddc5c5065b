package io.smelter.cli;

import io.smelter.sql.Values;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Formats rows in aligned columns. The widths come from a sample, so that later rows can be printed as they arrive. */
final class TextTable {
    /** Caps a column's width. A longer value is shown whole, and misaligns only its own row. */
    private static final int WIDEST_COLUMN = 60;

    record Heading(String title, boolean isNumeric) {}

    private final List<Heading> headings;
    private final int[] widths;

    private TextTable(List<Heading> headings, List<List<String>> sample) {
        this.headings = headings;
        this.widths =
                headings.stream().mapToInt(heading -> width(heading.title())).toArray();
        for (List<String> row : sample) {
            Arrays.setAll(widths, i -> Math.max(widths[i], Math.min(width(row.get(i)), WIDEST_COLUMN)));
        }
    }

    static Stream<String> lines(List<Heading> headings, List<List<String>> rows) {
        return lines(headings, rows, Stream.empty());
    }

    static Stream<String> lines(List<Heading> headings, List<List<String>> sample, Stream<List<String>> rest) {
        TextTable table = new TextTable(headings, sample);
        Stream<List<String>> header = Stream.of(
                headings.stream().map(Heading::title).toList(),
                Arrays.stream(table.widths).mapToObj("-"::repeat).toList());
        return Stream.concat(Stream.concat(header, sample.stream()), rest).map(table::line);
    }

    static String cell(@Nullable Object value) {
        return value == null ? "NULL" : Values.format(value);
    }

    private String line(List<String> cells) {
        StringJoiner line = new StringJoiner("  ");
        for (int i = 0; i < widths.length; i++) {
            String cell = Terminal.escaped(cells.get(i));
            String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
            line.add(headings.get(i).isNumeric() ? padding + cell : cell + padding);
        }
        return line.toString().stripTrailing();
    }

    private static int width(String cell) {
        return (int) Terminal.escaped(cell).codePoints().count();
    }
}
