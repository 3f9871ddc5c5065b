package io.smelter.source.draft;

import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.Preview;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The line that is most likely a table's header, or its first row if it has none. Comparing it with the lines below shows
 * which it is. A load guesses less: it fails on an irregular title, or a header of several lines, unless the columns are declared.
 *
 * @param kinds what most of the lines below have at each position
 */
record HeaderCandidate(List<Line> above, Line line, List<Line> below, List<ValueKind> kinds) {

    enum ValueKind {
        BLANK,
        WORDS,
        YEAR,
        NUMBER,
        DATE
    }

    /**
     * Takes the fullest of the lines that have words above values, up to the first row. Without any, it takes the first line
     * that is as full as a row.
     */
    static Optional<HeaderCandidate> of(Preview preview) {
        List<Line> lines = preview.lines();
        int width = preview.width();
        Optional<HeaderCandidate> firstFull = Optional.empty();
        Optional<HeaderCandidate> header = Optional.empty();
        for (int i = 0; i < lines.size(); i++) {
            HeaderCandidate next = at(lines, i);
            boolean isFull = next.filled() * 2 >= width && (width == 1 || next.filled() > 1);
            if (isFull && firstFull.isEmpty()) {
                firstFull = Optional.of(next);
            }
            if (isFull && next.hasValueOfItsColumn() && (header.isPresent() || !next.isHeader())) {
                break;
            }
            if (next.isHeader()
                    && (isFull || (next.filled() > 1 && next.line.fields().size() >= width))
                    && header.filter(best -> best.outranks(next)).isEmpty()) {
                header = Optional.of(next);
            }
        }
        return header.isPresent() ? header : firstFull;
    }

    private static HeaderCandidate at(List<Line> lines, int index) {
        List<Line> below = lines.subList(index + 1, lines.size());
        return new HeaderCandidate(
                lines.subList(0, index),
                lines.get(index),
                below,
                IntStream.range(0, lines.get(index).fields().size())
                        .mapToObj(position -> commonKind(below, position))
                        .toList());
    }

    /** Among equally full lines the lower wins, unless it is directly under a complete header, as a line of units is. */
    private boolean outranks(HeaderCandidate lower) {
        return filled() > lower.filled()
                || (filled() == lower.filled() && !hasGaps(line.fields()) && lower.line.number() == line.number() + 1);
    }

    private static boolean hasGaps(List<String> fields) {
        return Fields.filledCount(fields) < fields.size();
    }

    /** Says whether this is the lower line of a header, each of whose two lines names columns that the other leaves blank. */
    boolean completesLineAbove() {
        if (above.isEmpty() || !isHeader() || hasValueOfItsColumn()) {
            return false;
        }
        Line upper = above.get(above.size() - 1);
        return upper.number() + 1 == line.number()
                && Fields.filledCount(upper.fields()) > 1
                && positions()
                        .anyMatch(i -> isValue(kinds.get(i))
                                && kind(upper.fields(), i) == ValueKind.BLANK
                                && kind(line.fields(), i) == ValueKind.WORDS)
                && positions()
                        .anyMatch(i -> kind(upper.fields(), i) == ValueKind.WORDS
                                && line.fields().get(i).isBlank());
    }

    private long filled() {
        return Fields.filledCount(line.fields());
    }

    /** Says whether the line has a word above a column of numbers or dates, or years above several of other numbers. */
    boolean isHeader() {
        return positions().anyMatch(i -> kind(line.fields(), i) == ValueKind.WORDS && isValue(kinds.get(i)))
                || (!hasValueOfItsColumn()
                        && positions()
                                        .filter(i -> kind(line.fields(), i) == ValueKind.YEAR
                                                && kinds.get(i) == ValueKind.NUMBER)
                                        .count()
                                > 1);
    }

    /** Says whether another line is of headings: it has gaps, and words but no values above the columns of numbers or dates. */
    boolean namesValues(List<String> fields) {
        List<ValueKind> aboveValues = positions()
                .filter(i -> isValue(kinds.get(i)))
                .mapToObj(i -> kind(fields, i))
                .toList();
        return hasGaps(fields)
                && aboveValues.contains(ValueKind.WORDS)
                && aboveValues.stream().noneMatch(HeaderCandidate::isValue);
    }

    /** Says whether each field is a word or a value, as its column's are in some row that is complete. */
    boolean suits(List<String> fields) {
        List<Line> complete = below.stream()
                .filter(row -> row.fields().size() >= kinds.size())
                .toList();
        return IntStream.range(0, fields.size())
                .filter(i -> kind(fields, i) != ValueKind.BLANK)
                .allMatch(i -> {
                    List<ValueKind> seen = complete.stream()
                            .map(row -> kind(row.fields(), i))
                            .filter(kind -> kind != ValueKind.BLANK)
                            .toList();
                    return seen.isEmpty() || seen.stream().anyMatch(kind -> isValue(kind) == isValue(kind(fields, i)));
                });
    }

    /** Says whether the line has a number or a date above more of the same kind, and nothing that speaks for a header. */
    boolean isRow() {
        return !isHeader() && hasValueOfItsColumn() && !countsColumns();
    }

    private boolean hasValueOfItsColumn() {
        return positions().anyMatch(i -> isValue(kind(line.fields(), i)) && kind(line.fields(), i) == kinds.get(i));
    }

    /** Says whether the line's numbers count up by one, as in "region,1,2,3". */
    private boolean countsColumns() {
        List<String> values = positions()
                .filter(i -> isValue(kind(line.fields(), i)))
                .mapToObj(i -> line.fields().get(i).strip())
                .toList();
        return values.size() > 1
                && values.stream().allMatch(value -> value.matches("\\d{1,4}"))
                && IntStream.range(1, values.size())
                        .allMatch(i -> Integer.parseInt(values.get(i)) == Integer.parseInt(values.get(i - 1)) + 1);
    }

    List<String> numberedNames() {
        return positions().mapToObj(i -> Fields.name("", i)).toList();
    }

    /** Names each column that the line leaves unnamed after the heading above it, if the header has several lines. */
    List<DraftColumn> withHeadings(List<DraftColumn> columns) {
        List<DraftColumn> named = new ArrayList<>(columns);
        List<String> numbered = numberedNames();
        for (int i = 0; i < named.size(); i++) {
            int position = numbered.indexOf(named.get(i).name());
            String heading = position < 0 ? "" : heading(position);
            if (heading.matches("\\p{L}.{0,39}")
                    && named.stream().noneMatch(column -> column.name().equalsIgnoreCase(heading))) {
                named.set(i, named.get(i).renamed(heading));
            }
        }
        return named;
    }

    private String heading(int position) {
        for (int i = above.size() - 1;
                i >= 0
                        && Fields.filledCount(above.get(i).fields()) > 1
                        && above.get(i).number() == line.number() - (above.size() - i);
                i--) {
            if (kind(above.get(i).fields(), position) == ValueKind.WORDS) {
                return above.get(i).fields().get(position).strip().replaceAll("\\s+", " ");
            }
        }
        return "";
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
    private static ValueKind commonKind(List<Line> below, int position) {
        List<ValueKind> kinds = below.stream()
                .map(row -> kind(row.fields(), position))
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

    private static ValueKind kind(List<String> fields, int position) {
        String field = position < fields.size() ? fields.get(position).strip() : "";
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
