package io.smelter.source.layout;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What a field looks like before any type is known. It is the evidence for telling a header from a row. */
enum CellKind {
    /** The field is blank, or a placeholder such as n/a. */
    EMPTY,
    WORD,
    /** A year is common both as a column's name and as a value. */
    YEAR,
    /** The field is a number, a date or a time. */
    VALUE;

    private static final Pattern PLACEHOLDER = Pattern.compile("(?i)[^\\p{L}\\d]*|n/?a|#n/a|null|none|nan|\\\\N");
    private static final Pattern FOUR_DIGIT_YEAR = Pattern.compile("(19|20)\\d\\d");
    private static final Pattern NUMBER_OR_DATE = Pattern.compile("[\\P{L}TZ]+");

    static CellKind of(List<String> fields, int position) {
        String text = position < fields.size() ? fields.get(position).strip() : "";
        if (PLACEHOLDER.matcher(text).matches()) {
            return EMPTY;
        } else if (FOUR_DIGIT_YEAR.matcher(text).matches()) {
            return YEAR;
        }
        return NUMBER_OR_DATE.matcher(text).matches() && !Character.isLetter(text.charAt(0)) ? VALUE : WORD;
    }

    /** Gives the positions at which most of the rows that have anything have a number, a date or a time. */
    static List<Integer> typedColumns(List<List<String>> rows, int width) {
        return IntStream.range(0, width)
                .filter(position -> rows.stream()
                                .map(row -> of(row, position))
                                .mapToInt(kind -> kind.isTyped() ? 1 : kind == WORD ? -1 : 0)
                                .sum()
                        > 0)
                .boxed()
                .toList();
    }

    boolean isTyped() {
        return this == YEAR || this == VALUE;
    }
}
