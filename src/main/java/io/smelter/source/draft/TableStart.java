package io.smelter.source.draft;

import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.Preview;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The first line that is as wide and as full as a table's, and what the lines below say of it. The loader takes
 * any first line for a header, and gives up on an untidy title unless it is told the columns' names.
 */
record TableStart(Line line, List<Line> below) {

    private enum Look {
        BLANK,
        WORDS,
        YEAR,
        NUMBER,
        DATE
    }

    static Optional<TableStart> of(Preview preview) {
        int width = preview.width();
        List<Line> lines = preview.lines().stream()
                .filter(line -> line.fields().size() == width)
                .dropWhile(line -> Fields.filledCount(line.fields()) * 2 < width
                        || (width > 1 && Fields.filledCount(line.fields()) == 1))
                .toList();
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of(new TableStart(lines.get(0), lines.subList(1, lines.size())));
    }

    /** It has a word above a column of numbers or dates. */
    boolean isHeader() {
        return positions().anyMatch(i -> look(line, i) == Look.WORDS && isValue(commonLook(i)));
    }

    /** It has a number or a date above more of the same. */
    boolean isRow() {
        return !isHeader() && positions().anyMatch(i -> isValue(look(line, i)) && look(line, i) == commonLook(i));
    }

    List<String> names() {
        return line.fields().stream()
                .filter(field -> !field.isBlank())
                .map(field -> Fields.name(field, 0))
                .toList();
    }

    private IntStream positions() {
        return IntStream.range(0, line.fields().size());
    }

    /** That of four in five of the column's values, or else words. */
    private Look commonLook(int position) {
        List<Look> looks = below.stream()
                .map(row -> look(row, position))
                .filter(look -> look != Look.BLANK)
                .toList();
        if (looks.isEmpty()) {
            return Look.BLANK;
        }
        return Stream.of(Look.YEAR, Look.DATE, Look.NUMBER)
                .filter(common -> 5
                                * looks.stream()
                                        .filter(look -> look == common || (look == Look.YEAR && common == Look.NUMBER))
                                        .count()
                        >= 4L * looks.size())
                .findFirst()
                .orElse(Look.WORDS);
    }

    private static boolean isValue(Look look) {
        return look != Look.BLANK && look != Look.WORDS;
    }

    private static Look look(Line line, int position) {
        String field = line.fields().get(position).strip();
        if (field.isEmpty() || field.matches("(?i)" + TextColumn.NULL_WORDS)) {
            return Look.BLANK;
        } else if (field.matches("(19|20)\\d\\d")) {
            return Look.YEAR;
        } else if (field.matches("\\d{1,4}[-/]\\d[\\d\\s:./TZ+-]*|\\d\\d?\\.\\d\\d?\\.\\d{4}[\\d :.]*")) {
            return Look.DATE;
        }
        return field.matches("[+-]?[.,]?\\d[\\d.,]*") ? Look.NUMBER : Look.WORDS;
    }
}
