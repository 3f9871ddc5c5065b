package io.smelter.source;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Tells 3 April from March 4, and rewrites the spellings that can mean only one thing. */
record DateSpelling(String column, SqlType type, @Nullable String format, TextShape shape, Runnable onSeventhDigit)
        implements Spelling {
    private static final String YEAR_LAST = "(\\d{1,2})[./-](\\d{1,2})[./-](\\d{4})";
    private static final String YEAR_FIRST = "^(\\d{4})[./](\\d{1,2})[./](\\d{1,2})";
    private static final String COMPACT = "^(\\d{4})(\\d\\d)(\\d\\d)($|[ T])";
    private static final String NAMED = "^(\\d{1,2}[ -][A-Za-z]{3,9}[ -]|[A-Za-z]{3,9} \\d{1,2},? )\\d{4}";
    private static final String NAMED_FORMATS = "['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y']";
    private static final String TWELVE_HOUR = "^(|.*[ T])(0?[1-9]|1[0-2])(:[\\d:.]+) ?([AaPp])[Mm]$";
    private static final String OVER_TWELVE = "(1[3-9]|2\\d|3[01])";
    private static final String MONTH = "(0?[1-9]|1[0-2])";

    @Override
    public Map<String, String> questions(String value) {
        if (format != null || shape.is(TextShape.Trait.ISO_DATE)) {
            return Map.of();
        }
        Function<String, String> has = regex -> "regexp_matches(" + value + ", '" + regex + "')";
        Function<Integer, String> part = group -> "try_cast(" + extract(value, "^" + YEAR_LAST, group) + " as int)";
        return Map.of(
                "yearLast", has.apply("^" + YEAR_LAST),
                "dayFirst", has.apply("^" + OVER_TWELVE + "[./-]" + MONTH + "[./-]\\d{4}"),
                "monthFirst", has.apply("^" + MONTH + "[./-]" + OVER_TWELVE + "[./-]\\d{4}"),
                "either",
                        has.apply("^" + MONTH + "[./-]" + MONTH + "[./-]\\d{4}") + " and " + part.apply(1) + " <> "
                                + part.apply(2),
                "yearFirst", has.apply(YEAR_FIRST),
                "compact", has.apply(COMPACT),
                "named", has.apply(NAMED),
                "twelveHour", has.apply("[AaPp][Mm]$"),
                "seventhDigit", has.apply(":\\d\\d\\.\\d{6}0*[1-9]"));
    }

    @Override
    public List<UnaryOperator<String>> steps(Answers answers) {
        if (format != null) {
            return formatted(format);
        }
        if (answers.count("seventhDigit") > 0) {
            onSeventhDigit.run();
        }
        List<UnaryOperator<String>> steps = new ArrayList<>();
        if (answers.count("yearLast") > 0) {
            steps.add(replacing("^" + YEAR_LAST, isDayFirst(answers) ? "\\3-\\2-\\1" : "\\3-\\1-\\2"));
        }
        if (answers.count("yearFirst") > 0) {
            steps.add(replacing(YEAR_FIRST, "\\1-\\2-\\3"));
        }
        if (answers.count("compact") > 0) {
            steps.add(replacing(COMPACT, "\\1-\\2-\\3\\4"));
        }
        if (answers.count("named") > 0) {
            steps.add(value ->
                    "coalesce(strftime(try_strptime(translate(%s, '-,', ' '), %s), '%%Y-%%m-%%d') || regexp_replace(%s, '%s', ''), %3$s)"
                            .formatted(extract(value, NAMED, 0), NAMED_FORMATS, value, NAMED));
        }
        if (answers.count("twelveHour") > 0) {
            steps.add(value -> "coalesce(%s || (try_cast(%s as int) %% 12 + if(upper(%s) = 'P', 12, 0)) || %s, %s)"
                    .formatted(
                            extract(value, TWELVE_HOUR, 1),
                            extract(value, TWELVE_HOUR, 2),
                            extract(value, TWELVE_HOUR, 4),
                            extract(value, TWELVE_HOUR, 3),
                            value));
        }
        return steps;
    }

    private boolean isDayFirst(Answers answers) {
        long dayFirst = answers.count("dayFirst");
        long monthFirst = answers.count("monthFirst");
        if (answers.count("either") > 0 && (dayFirst == 0) == (monthFirst == 0)) {
            String example = answers.example("either");
            String mark = example.replaceFirst("^\\d+(.).*", "$1");
            String time = example.matches(".*:.*:.*") ? " HH:mm:ss" : example.contains(":") ? " HH:mm" : "";
            throw new Failure(
                    ("In column '%s', '%s' may have the day or the month first. Say which: add format: dd%sMM%3$syyyy%s"
                                    + " or format: MM%3$sdd%3$syyyy%4$s to the column.")
                            .formatted(column, example, mark, time));
        }
        return dayFirst >= monthFirst;
    }

    private List<UnaryOperator<String>> formatted(String pattern) {
        String plain = (type.hasDate() ? "%Y-%m-%d " : "") + "%H:%M:%S.%f" + (pattern.contains("%z") ? "%z" : "");
        // %Y reads 25 as the year 25, and a run of digits is split wherever that gives a date.
        String width = pattern.matches("(%[YymdHMS])+")
                ? " and length(%s) = " + (pattern.length() + (pattern.contains("%Y") ? 2 : 0))
                : "";
        return List.of(value -> {
            String parsed = "try_strptime(" + value + ", '" + pattern.replace("'", "''") + "')";
            return "case when year(" + parsed + ") >= 1000" + width.replace("%s", value) + " then strftime(" + parsed
                    + ", '" + plain + "') end";
        });
    }

    private static UnaryOperator<String> replacing(String regex, String replacement) {
        return value -> "regexp_replace(" + value + ", '" + regex + "', '" + replacement + "')";
    }

    private static String extract(String value, String regex, int group) {
        return "regexp_extract(" + value + ", '" + regex + "', " + group + ")";
    }
}
