package io.smelter.source.convert;

import static io.smelter.error.Message.safe;
import static io.smelter.source.convert.FormatDetector.contains;
import static io.smelter.source.convert.FormatDetector.extract;
import static io.smelter.source.convert.FormatDetector.literal;
import static io.smelter.source.convert.FormatDetector.matches;
import static io.smelter.source.convert.FormatDetector.replacing;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.source.TextShape;
import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Detects a column's decimal mark (1,234.50 or 1.234,50), and rewrites its values as plain numbers.
 *
 * <ol>
 *   <li>If the column's {@link TextShape} proves the mark, no query is needed.
 *   <li>Otherwise one query counts the values that fit only a point, only a comma, or either (1,234).
 *   <li>A declared mark wins. If no value fits either, the more frequent mark wins.
 *   <li>Values that fit either take the mark of the {@link FormatHistory}, unless other values contradict it. With no
 *     history they take the mark on which the other values agree. Failing that, a point is decimal unless the file may
 *     be European, and in an integer column the mark may be taken to group thousands, with a warning. Any other case
 *     fails the load.
 *   <li>Rewrites are added for the unusual minus signs, the grouping and the exponents that occur.
 * </ol>
 */
record NumberFormatDetector(
        String column,
        SqlType type,
        @Nullable String decimalMark,
        TextShape shape,
        FormatHistory history,
        Consumer<Message> warnings)
        implements FormatDetector {
    private static final String HISTORY_KEY = "decimal";
    private static final Message ADVICE = safe("add decimal: \".\" or decimal: \",\" to the column.");
    private static final String SPACING = " '’\u00A0\u2009\u202F";
    /** Matches a typographic minus, an accountant's brackets, or a trailing minus. */
    private static final String UNUSUAL_NEGATIVE = "^(?:−(.*)|\\((.*)\\)|(.*)-)$";

    private static final String EXPONENT = "^([+-]?)(\\d+)\\.?(\\d*)[eE]([+-]?0*[0-3]?\\d)$";
    /** Enough zeros to shift the point by any exponent that {@link #EXPONENT} matches. */
    private static final int PADDING = 40;

    private enum Mark {
        POINT(".", ","),
        COMMA(",", ".");

        private final String decimal;
        private final String grouping;

        Mark(String decimal, String otherMark) {
            this.decimal = decimal;
            this.grouping = otherMark + SPACING;
        }

        /** Gives a regex for an unsigned number. It allows one grouping character, or 1 234,567 could be a million. */
        String digits() {
            String grouped =
                    grouping.chars().mapToObj("([%c]\\d{3})+"::formatted).collect(joining("|", "[1-9]\\d{0,2}(", ")"));
            return "(\\d*%1$s([eE][+-]?\\d+)?|%2$s%1$s)".formatted("([" + decimal + "]\\d*)?", grouped);
        }

        String plain(String value) {
            return "case when %s then translate(%s, %s, '.') end"
                    .formatted(matches(value, "[+-]?" + digits()), value, literal(decimal + grouping));
        }
    }

    @Override
    public Map<String, String> conditions(String value) {
        if (provenMark().isPresent()) {
            return Map.of();
        }
        String point = matches(value, signed(Mark.POINT.digits()));
        String comma = matches(value, signed(Mark.COMMA.digits()));
        String either = matches(value, signed("[1-9]\\d{0,2}[.,]\\d{3}"));
        // A lone point stands for a missing number, and says nothing of the others.
        String hasDigit = " and " + contains(value, "\\d");
        return Map.of(
                "point",
                point + " and not " + comma + hasDigit,
                "comma",
                comma + " and not " + point + hasDigit,
                "either",
                either,
                "eitherAsFraction",
                either + " and not contains(" + value + ", '000')",
                "eitherWithComma",
                "contains(" + value + ", ',') and " + either,
                "ungroupedThousands",
                matches(value, signed("[1-9]\\d{3,}")),
                "grouped",
                contains(value, "[," + SPACING + "]"),
                "oddNegative",
                contains(value, "^[−(]|-$"),
                "exponent",
                contains(value, "[eE]"));
    }

    /** Gives the mark if the outlines show that values have only a minus sign, digits and that mark. */
    private Optional<Mark> provenMark() {
        if (shape.allWithDigits("-?9+")) {
            return Optional.of(Mark.POINT);
        }
        return Arrays.stream(Mark.values())
                .filter(mark -> decimalMark == null || decimalMark.equals(mark.decimal))
                .filter(mark -> {
                    // Unless the mark is known, three digits after it may be a thousands group.
                    boolean isKnown = decimalMark != null
                            || (mark == Mark.POINT
                                    && !shape.mayBeEuropean()
                                    && history.earlier(HISTORY_KEY)
                                            .orElse(mark.decimal)
                                            .equals(mark.decimal));
                    return shape.allWithDigits("-?9+([" + mark.decimal + "]" + (isKnown ? "9+" : "(99?|9{4,})") + ")?");
                })
                .findFirst();
    }

    @Override
    public void recordProvenFormat() {
        if (!shape.allWithDigits("-?9+")) {
            history.note(HISTORY_KEY, provenMark().orElseThrow().decimal);
        }
    }

    private static String withPoint(String value) {
        return "replace(" + value + ", ',', '.')";
    }

    /** Needs no range check for a floating type, because an outline has at most 32 characters. */
    @Override
    public Optional<UnaryOperator<String>> directCast() {
        String fraction =
                !type.isExactNumber() ? "([.,]9+)?" : type.scale() > 0 ? "([.,]9{1," + type.scale() + "})?" : "";
        return provenMark()
                .filter(mark -> shape.all("-?9+" + fraction))
                .map(mark -> mark == Mark.POINT ? UnaryOperator.identity() : NumberFormatDetector::withPoint);
    }

    @Override
    public boolean castCannotFail() {
        return !shape.mayHaveUncastable() && (!type.isExactNumber() || shape.staysWithin(type));
    }

    private static String signed(String digits) {
        return "[+−(-]?" + digits + "[)-]?";
    }

    @Override
    public List<UnaryOperator<String>> rewrites(ConditionCounts found) {
        if (provenMark().isPresent()) {
            recordProvenFormat();
            return provenMark().get() == Mark.POINT ? List.of() : List.of(NumberFormatDetector::withPoint);
        }
        List<UnaryOperator<String>> steps = new ArrayList<>();
        if (found.any("oddNegative")) {
            steps.add(replacing(UNUSUAL_NEGATIVE, "-\\1\\2\\3"));
        }
        Mark mark = decimalMark == null ? mark(found) : decimalMark.equals(",") ? Mark.COMMA : Mark.POINT;
        if (mark == Mark.COMMA || found.any("grouped")) {
            steps.add(mark::plain);
        }
        if (found.any("exponent") && type.isExactNumber()) {
            steps.add(this::withoutExponent);
        }
        return steps;
    }

    private Mark mark(ConditionCounts found) {
        Mark mark = history.earlier(HISTORY_KEY)
                .filter(earlier -> found.any("either"))
                .map(earlier -> earlierMark(earlier, found))
                .orElseGet(() -> markOfValues(found));
        if (found.any("point") || found.any("comma") || found.any("either")) {
            history.note(HISTORY_KEY, mark.decimal);
        }
        return mark;
    }

    /** Gives the mark of the earlier loads, or fails if values of this batch contradict it. */
    private Mark earlierMark(String earlier, ConditionCounts found) {
        return Arrays.stream(Mark.values())
                .filter(mark -> mark.decimal.equals(earlier) && !found.any(mark == Mark.POINT ? "comma" : "point"))
                .findFirst()
                .orElseThrow(() -> new Failure(
                        ErrorCode.AMBIGUOUS_FORMAT,
                        "The decimal mark has changed between loads, so in column '{}', '{}' can be read in two ways. Say which is the decimal mark: {}",
                        safe(column),
                        found.example("either"),
                        ADVICE));
    }

    private Mark markOfValues(ConditionCounts found) {
        long point = found.count("point");
        long comma = found.count("comma");
        if (!found.any("either") || (point == 0) != (comma == 0)) {
            return comma > point ? Mark.COMMA : Mark.POINT;
        }
        if (point == 0 && !found.any("eitherWithComma") && !shape.mayBeEuropean()) {
            return Mark.POINT;
        }

        if (point == 0 && onlyGroupingFits(found)) {
            warnings.accept(Message.of(
                    "In column '{}', the mark in '{}' was taken to group thousands. To say which is the decimal mark, {}",
                    safe(column),
                    found.example("either"),
                    ADVICE));
            return found.any("eitherWithComma") ? Mark.POINT : Mark.COMMA;
        }
        throw new Failure(
                ErrorCode.AMBIGUOUS_FORMAT,
                "In column '{}', the mark in '{}' may group thousands or start the decimals. Say which is the decimal mark: {}",
                safe(column),
                found.example("either"),
                ADVICE);
    }

    /**
     * Says whether the mark in an integer column's 1,234 must be grouping. One 1.500 among many like 2.000 is more
     * likely an invalid value.
     */
    private boolean onlyGroupingFits(ConditionCounts found) {
        long either = found.count("either");
        boolean oneMark = !found.any("eitherWithComma") || found.count("eitherWithComma") == either;
        return type.isInteger()
                && oneMark
                && found.count("eitherAsFraction") * 2 >= either
                && !found.any("ungroupedThousands");
    }

    /** Applies the exponent by moving the point in the text, because a cast would round. */
    private String withoutExponent(String value) {
        String sign = extract(value, EXPONENT, 1);
        String whole = extract(value, EXPONENT, 2);
        String fraction = extract(value, EXPONENT, 3);
        String exponent = "try_cast(" + extract(value, EXPONENT, 4) + " as int)";
        if (type.scale() == 0) {
            // A whole number must show all its digits: 1.23457E+11 is what a spreadsheet has left of an identifier.
            exponent = "case when %1$s <= length(%2$s) then %1$s end".formatted(exponent, fraction);
        }
        String padded = "repeat('0', %1$d) || %2$s || %3$s || repeat('0', %1$d)".formatted(PADDING, whole, fraction);
        String point = "%d + length(%s) + %s".formatted(PADDING, whole, exponent);
        return "coalesce(%1$s || left(%2$s, %3$s) || '.' || substr(%2$s, %3$s + 1), %4$s)"
                .formatted(sign, padded, point, value);
    }
}
