package io.smelter.source;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Failure;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tells 1,234.50 from 1.234,50. */
record NumberSpelling(String column, SqlType type, @Nullable String decimalMark, TextShape shape) implements Spelling {
    private static final String SPACING = " '’\u00A0\u202F";
    private static final String WITH_POINT = spelt("\\.", ",");
    private static final String WITH_COMMA = spelt(",", ".");
    private static final String EITHER = "[+-]?[1-9]\\d{0,2}[.,]\\d{3}";

    private static String spelt(String mark, String grouping) {
        return "[+-]?(\\d*|[1-9]\\d{0,2}([" + grouping + SPACING + "]\\d{3})+)(" + mark + "\\d*)?([eE][+-]?\\d+)?";
    }

    @Override
    public Map<String, String> questions(String value) {
        boolean known = decimalMark != null
                || shape.is(TextShape.Trait.DIGITS)
                || (shape.is(TextShape.Trait.PLAIN_NUMBER) && !shape.is(TextShape.Trait.MAY_BE_EUROPEAN));
        if (known) {
            return Map.of();
        }
        String point = Spelling.matches(value, WITH_POINT);
        String comma = Spelling.matches(value, WITH_COMMA);
        String either = Spelling.matches(value, EITHER);
        return Map.of(
                "point", point + " and not " + comma,
                "comma", comma + " and not " + point,
                "either", either,
                "eitherWithComma", either + " and contains(" + value + ", ',')",
                "eitherAsFraction", either + " and not suffix(" + value + ", '000')",
                "grouped", "regexp_matches(" + value + ", '[," + SPACING.replace("'", "''") + "]')");
    }

    @Override
    public List<UnaryOperator<String>> steps(Answers answers) {
        if (decimalMark != null ? decimalMark.equals(",") : usesComma(answers)) {
            return List.of(value -> plain(value, WITH_COMMA, ".", ","));
        }
        boolean grouped = decimalMark != null || answers.count("grouped") > 0;
        return grouped ? List.of(value -> plain(value, WITH_POINT, ",", ".")) : List.of();
    }

    private boolean usesComma(Answers answers) {
        long point = answers.count("point");
        long comma = answers.count("comma");
        long either = answers.count("either");
        long eitherWithComma = answers.count("eitherWithComma");
        if (either == 0 || (point == 0) != (comma == 0)) {
            return comma > point;
        }
        if (point == 0 && eitherWithComma == 0 && !shape.is(TextShape.Trait.MAY_BE_EUROPEAN)) {
            return false;
        }
        // In a whole number, the mark in 1,234 can only be grouping.
        if (point == 0 && type.isInteger() && answers.count("eitherAsFraction") > 0 && eitherWithComma % either == 0) {
            return eitherWithComma == 0;
        }
        throw new Failure(
                ("In column '%s', the mark in '%s' may group thousands or start the decimals. Say which is the decimal"
                                + " mark: add decimal: \".\" or decimal: \",\" to the column.")
                        .formatted(column, answers.example("either")));
    }

    private static String plain(String value, String spelling, String grouping, String mark) {
        return "case when %s then translate(%s, '%s', '.') end"
                .formatted(Spelling.matches(value, spelling), value, (mark + grouping + SPACING).replace("'", "''"));
    }
}
