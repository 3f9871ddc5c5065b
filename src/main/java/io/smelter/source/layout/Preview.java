package io.smelter.source.layout;

import java.util.Comparator;
import java.util.List;

/**
 * The first lines of a table in a file, before anything is known of its header.
 *
 * @param name of the sheet, or the selector of the HTML table; empty for delimited text
 * @param lines the lines that are not blank
 */
public record Preview(String name, List<Line> lines) {

    /** Gives the number of fields that most lines have. */
    public int width() {
        return lines.stream()
                .map(line -> line.fields().size())
                .max(Comparator.comparing(this::linesOfWidth).thenComparing(Comparator.naturalOrder()))
                .orElse(0);
    }

    public long linesOfWidth(int width) {
        return lines.stream().filter(line -> line.fields().size() == width).count();
    }
}
