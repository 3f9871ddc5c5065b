package io.smelter.source.draft;

import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.Preview;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The first line that is as wide and as full as a table's row, with the lines below it. Comparing them shows whether it
 * is a header. A load does not guess this: it takes any first line for a header, and fails on an irregular title unless
 * the columns are declared.
 */
record HeaderCandidate(Line line, List<Line> below) {

    private enum ValueKind {
        BLANK,
        WORDS,
        YEAR,
        NUMBER,
        DATE
    }

    static Optional<HeaderCandidate> of(Preview preview) {
        int width = preview.width();
        List<Line> lines = preview.lines().stream()
                .filter(line -> line.fields().size() == width)
                .dropWhile(line -> Fields.filledCount(line.fields()) * 2 < width
                        || (width > 1 && Fields.filledCount(line.fields()) == 1))
                .toList();
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of(new HeaderCandidate(lines.get(0), lines.subList(1, lines.size())));
    }

    /** Says whether the line has a word above a column of numbers or dates. */
    boolean isHeader() {
        return positions().anyMatch(i -> kind(line, i) == ValueKind.WORDS && isValue(commonKind(i)));
    }

    /** Says whether the line has a number or a date above more of the same kind. */
    boolean isRow() {
        return !isHeader() && positions().anyMatch(i -> isValue(kind(line, i)) && kind(line, i) == commonKind(i));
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

    /** Gives the kind that four in five of the column's values have, or else WORDS. */
    private ValueKind commonKind(int position) {
        List<ValueKind> kinds = below.stream()
                .map(row -> kind(row, position))
                .filter(kind -> kind != ValueKind.BLANK)
                .toList();
        if (kinds.isEmpty()) {
            return ValueKind.BLANK;
        }
        return Stream.of(ValueKind.YEAR, ValueKind.DATE, ValueKind.NUMBER)
                .filter(common -> 5
                                * kinds.stream()
                                        .filter(kind -> kind == common
                                                || (kind == ValueKind.YEAR && common == ValueKind.NUMBER))
                                        .count()
                        >= 4L * kinds.size())
                .findFirst()
                .orElse(ValueKind.WORDS);
    }

    private static boolean isValue(ValueKind kind) {
        return kind != ValueKind.BLANK && kind != ValueKind.WORDS;
    }

    private static ValueKind kind(Line line, int position) {
        String field = line.fields().get(position).strip();
        if (field.isEmpty() || field.matches("(?i)" + TextColumn.NULL_WORDS)) {
            return ValueKind.BLANK;
        } else if (field.matches("(19|20)\\d\\d")) {
            return ValueKind.YEAR;
        } else if (field.matches("\\d{1,4}[-/]\\d[\\d\\s:./TZ+-]*|\\d\\d?\\.\\d\\d?\\.\\d{4}[\\d :.]*")) {
            return ValueKind.DATE;
        }
        return field.matches("[+-]?[.,]?\\d[\\d.,]*") ? ValueKind.NUMBER : ValueKind.WORDS;
    }
}
