package io.smelter.source.convert;

import static io.smelter.source.convert.FormatDetector.contains;
import static io.smelter.source.convert.FormatDetector.extract;
import static io.smelter.source.convert.FormatDetector.literal;
import static io.smelter.source.convert.FormatDetector.matches;
import static io.smelter.source.convert.FormatDetector.replacing;
import static java.util.stream.Collectors.joining;

import io.smelter.error.Failure;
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

/** Tells 1,234.50 from 1.234,50, and rewrites the signs and exponents that can mean only one thing. */
record NumberSpelling(
        String column,
        SqlType type,
        @Nullable String decimalMark,
        TextShape shape,
        SpellingMemory memory,
        Consumer<String> warnings)
        implements FormatDetector {
    private static final String ASPECT = "decimal";
    private static final String REMEDY = "add decimal: \".\" or decimal: \",\" to the column.";
    private static final String SPACING = " '’\u00A0\u2009\u202F";
    /** The typographic minus, an accountant's brackets, and the sign behind the number. */
    private static final String ODD_NEGATIVE = "^(?:−(.*)|\\((.*)\\)|(.*)-)$";

    private static final String EXPONENT = "^([+-]?)(\\d+)\\.?(\\d*)[eE]([+-]?0*[0-3]?\\d)$";
    /** Zeros enough for any such exponent. */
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

        /** A number without its sign. It groups by one character throughout, or 1 234,567 could be a million. */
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
    public Map<String, String> questions(String value) {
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

    /** The mark, if the outlines show that no value has more than a minus sign, digits and that mark. */
    private Optional<Mark> provenMark() {
        if (shape.allWithDigits("-?9+")) {
            return Optional.of(Mark.POINT);
        }
        return Arrays.stream(Mark.values())
                .filter(mark -> decimalMark == null || decimalMark.equals(mark.decimal))
                .filter(mark -> {
                    // Otherwise three decimals may be thousands.
                    boolean isSettled = decimalMark != null
                            || (mark == Mark.POINT
                                    && !shape.mayBeEuropean()
                                    && memory.recall(ASPECT)
                                            .orElse(mark.decimal)
                                            .equals(mark.decimal));
                    return shape.allWithDigits(
                            "-?9+([" + mark.decimal + "]" + (isSettled ? "9+" : "(99?|9{4,})") + ")?");
                })
                .findFirst();
    }

    @Override
    public void noteProven() {
        if (!shape.allWithDigits("-?9+")) {
            memory.note(ASPECT, provenMark().orElseThrow().decimal);
        }
    }

    private static String withPoint(String value) {
        return "replace(" + value + ", ',', '.')";
    }

    /** With at most 32 characters, no outline is too large or too small for a floating type. */
    @Override
    public Optional<UnaryOperator<String>> provenCastable() {
        String fraction =
                !type.isExactNumber() ? "([.,]9+)?" : type.scale() > 0 ? "([.,]9{1," + type.scale() + "})?" : "";
        return provenMark()
                .filter(mark -> shape.all("-?9+" + fraction))
                .map(mark -> mark == Mark.POINT ? UnaryOperator.identity() : NumberSpelling::withPoint);
    }

    @Override
    public boolean isProvenValid() {
        return !shape.mayHaveImpostors() && (!type.isExactNumber() || shape.staysWithin(type));
    }

    private static String signed(String digits) {
        return "[+−(-]?" + digits + "[)-]?";
    }

    @Override
    public List<UnaryOperator<String>> steps(Answers answers) {
        if (provenMark().isPresent()) {
            noteProven();
            return provenMark().get() == Mark.POINT ? List.of() : List.of(NumberSpelling::withPoint);
        }
        List<UnaryOperator<String>> steps = new ArrayList<>();
        if (answers.any("oddNegative")) {
            steps.add(replacing(ODD_NEGATIVE, "-\\1\\2\\3"));
        }
        Mark mark = decimalMark == null ? mark(answers) : decimalMark.equals(",") ? Mark.COMMA : Mark.POINT;
        if (mark == Mark.COMMA || answers.any("grouped")) {
            steps.add(mark::plain);
        }
        if (answers.any("exponent") && type.isExactNumber()) {
            steps.add(this::withoutExponent);
        }
        return steps;
    }

    private Mark mark(Answers answers) {
        Mark mark = memory.recall(ASPECT)
                .filter(earlier -> answers.any("either"))
                .map(earlier -> asBefore(earlier, answers))
                .orElseGet(() -> byValues(answers));
        if (answers.any("point") || answers.any("comma") || answers.any("either")) {
            memory.note(ASPECT, mark.decimal);
        }
        return mark;
    }

    /** Text that fits both marks is read as it always was, unless other values speak against that. */
    private Mark asBefore(String earlier, Answers answers) {
        return Arrays.stream(Mark.values())
                .filter(mark -> mark.decimal.equals(earlier) && !answers.any(mark == Mark.POINT ? "comma" : "point"))
                .findFirst()
                .orElseThrow(() -> new Failure(
                        "The decimal mark has changed between loads, so in column '%s', '%s' can be read in two ways. Say which is the decimal mark: %s"
                                .formatted(column, answers.example("either"), REMEDY)));
    }

    private Mark byValues(Answers answers) {
        long point = answers.count("point");
        long comma = answers.count("comma");
        if (!answers.any("either") || (point == 0) != (comma == 0)) {
            return comma > point ? Mark.COMMA : Mark.POINT;
        }
        if (point == 0 && !answers.any("eitherWithComma") && !shape.mayBeEuropean()) {
            return Mark.POINT;
        }

        if (point == 0 && onlyGroupingFits(answers)) {
            warnings.accept(
                    "In column '%s', the mark in '%s' was taken to group thousands. To say which is the decimal mark, %s"
                            .formatted(column, answers.example("either"), REMEDY));
            return answers.any("eitherWithComma") ? Mark.POINT : Mark.COMMA;
        }
        throw new Failure(
                "In column '%s', the mark in '%s' may group thousands or start the decimals. Say which is the decimal mark: %s"
                        .formatted(column, answers.example("either"), REMEDY));
    }

    /** In whole numbers the mark of 1,234 can only group: but one 1.500 among many like 2.000 is a bad value. */
    private boolean onlyGroupingFits(Answers answers) {
        long either = answers.count("either");
        boolean oneMark = !answers.any("eitherWithComma") || answers.count("eitherWithComma") == either;
        return type.isInteger()
                && oneMark
                && answers.count("eitherAsFraction") * 2 >= either
                && !answers.any("ungroupedThousands");
    }

    /** Moves the point in the text, because a cast would round. */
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
