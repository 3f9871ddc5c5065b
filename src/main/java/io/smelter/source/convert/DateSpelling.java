package io.smelter.source.convert;

import static io.smelter.source.convert.FormatDetector.contains;
import static io.smelter.source.convert.FormatDetector.extract;
import static io.smelter.source.convert.FormatDetector.replacing;

import io.smelter.error.Failure;
import io.smelter.source.TextShape;
import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Tells 3 April from March 4, and rewrites the spellings that can mean only one thing. */
record DateSpelling(String column, SqlType type, TextShape shape, SpellingMemory memory, Runnable onSeventhDigit)
        implements FormatDetector {
    private static final String DAY_FIRST = "dayFirst";
    private static final String MONTH_FIRST = "monthFirst";
    private static final List<String> MARKS = List.of("/", ".", "-");
    private static final String YEAR_LAST = yearLast("(\\d{1,2})", "(\\d{1,2})");
    private static final String YEAR_FIRST = "^(\\d{4})[./](\\d{1,2})[./](\\d{1,2})";
    private static final String COMPACT = "^(\\d{4})(\\d\\d)(\\d\\d)($|[ T])";
    private static final String NAMED = "^(\\d{1,2}[ -][A-Za-z]{3,9}[ -]|[A-Za-z]{3,9} \\d{1,2},? )\\d{4}\\b,?";
    private static final String NAMED_FORMATS = "['%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y']";
    private static final String TWELVE_HOUR = "^(|.*[ T])(0?[1-9]|1[0-2])(:[\\d:.]+)[ \u00A0\u202F]?([AaPp])[Mm]$";
    private static final String OVER_TWELVE = "(1[3-9]|2\\d|3[01])";
    private static final String MONTH = "(0?[1-9]|1[0-2])";

    private static final String ISO_OUTLINE =
            "(9999-99?-99?|99?:99(:99)?)([ T]99?:99(:99)?)?(\\.9{1,6})?( ?Z| ?[+-][9:]+)?";

    /** The year must end there, or a fifth digit would join the day. */
    private static String yearLast(String first, String second) {
        return "^" + first + "[./-]" + second + "[./-](\\d{4})(?:$|,?([ T]))";
    }

    @Override
    public Map<String, String> questions(String value) {
        if (shape.allWithDigits(ISO_OUTLINE)) {
            return Map.of();
        }
        if (provenMark().isPresent()) {
            return questionsOfOrder(value, provenMark().get());
        }
        Map<String, String> questions = new HashMap<>(Map.of(
                DAY_FIRST,
                contains(value, yearLast(OVER_TWELVE, MONTH)),
                MONTH_FIRST,
                contains(value, yearLast(MONTH, OVER_TWELVE)),
                "either",
                "%s and ltrim(%s, '0') <> ltrim(%s, '0')"
                        .formatted(
                                contains(value, yearLast(MONTH, MONTH)),
                                extract(value, YEAR_LAST, 1),
                                extract(value, YEAR_LAST, 2)),
                "yearFirst",
                contains(value, YEAR_FIRST),
                "compact",
                contains(value, COMPACT),
                "named",
                contains(value, NAMED),
                "twelveHour",
                contains(value, "[AaPp][Mm]$"),
                "seventhDigit",
                contains(value, ":\\d\\d\\.\\d{6}0*[1-9]")));
        MARKS.forEach(mark -> questions.put(mark, contains(value, "^\\d{1,2}[" + mark + "]\\d{1,2}[./-]\\d{4}")));
        return questions;
    }

    /** The one mark of a column whose outlines all have the year last, and which splitting reads faster than a regex. */
    private Optional<String> provenMark() {
        return MARKS.stream()
                .filter(mark -> shape.allWithDigits("99?[%1$s]99?[%1$s]9999( 99?:99(:99)?)?".formatted(mark)))
                .findFirst();
    }

    private static String part(String value, String mark, int number) {
        return "split_part(%s, '%s', %d)".formatted(value, mark, number);
    }

    private static Map<String, String> questionsOfOrder(String value, String mark) {
        String first = "try_cast(" + part(value, mark, 1) + " as tinyint)";
        String second = "try_cast(" + part(value, mark, 2) + " as tinyint)";
        String dayThenMonth = "%s between 13 and 31 and %s between 1 and 12";
        return Map.of(
                DAY_FIRST,
                dayThenMonth.formatted(first, second),
                MONTH_FIRST,
                dayThenMonth.formatted(second, first),
                "either",
                "%1$s between 1 and 12 and %2$s between 1 and 12 and %1$s <> %2$s".formatted(first, second),
                mark,
                value + " is not null");
    }

    private static UnaryOperator<String> reordering(String mark, boolean isDayFirst) {
        return value -> "concat(left(%1$s, 4), '-', %2$s, '-', %3$s, substr(%1$s, 5))"
                .formatted(
                        part(value, mark, 3),
                        part(value, mark, isDayFirst ? 2 : 1),
                        part(value, mark, isDayFirst ? 1 : 2));
    }

    /** A cast would take the year 0 for 1 BC, and 24:00 for the next day. */
    @Override
    public Optional<UnaryOperator<String>> provenCastable() {
        if (type.hasDate() && !type.is(SqlType.Kind.TIMESTAMPTZ) && shape.all("9999-99-99")) {
            return Optional.of(guarded("%1$s > '0001'"));
        }
        return type.is(SqlType.Kind.TIMESTAMP) && shape.all("9999-99-99([ T]99:99(:99(\\.9{1,6})?)?)?")
                ? Optional.of(guarded("%1$s > '0001' and substr(%1$s, 12, 2) < '24'"))
                : Optional.empty();
    }

    private UnaryOperator<String> guarded(String condition) {
        return isProvenValid() ? UnaryOperator.identity() : ("case when " + condition + " then %1$s end")::formatted;
    }

    @Override
    public boolean isProvenValid() {
        return !shape.mayHaveImpostors();
    }

    @Override
    public List<UnaryOperator<String>> steps(Answers answers) {
        if (provenMark().filter(answers::any).isPresent()) {
            return List.of(reordering(provenMark().get(), isDayFirst(answers)));
        }
        if (answers.any("seventhDigit")) {
            onSeventhDigit.run();
        }
        List<UnaryOperator<String>> steps = new ArrayList<>();
        if (MARKS.stream().anyMatch(answers::any)) {
            steps.add(replacing(YEAR_LAST, isDayFirst(answers) ? "\\3-\\2-\\1\\4" : "\\3-\\1-\\2\\4"));
        }
        if (answers.any("yearFirst")) {
            steps.add(replacing(YEAR_FIRST, "\\1-\\2-\\3"));
        }
        if (answers.any("compact")) {
            steps.add(replacing(COMPACT, "\\1-\\2-\\3\\4"));
        }
        if (answers.any("named")) {
            steps.add(DateSpelling::withMonthNumber);
        }
        if (answers.any("twelveHour")) {
            steps.add(DateSpelling::on24HourClock);
        }
        return steps;
    }

    /** The order is remembered for each mark: 25.04.2026 says nothing of 03/04/2026, which another hand has written. */
    private boolean isDayFirst(Answers answers) {
        List<String> marks = MARKS.stream().filter(answers::any).toList();
        if (answers.any("either")) {
            String order = onlyOrder(marks, answers);
            marks.forEach(mark -> memory.note(mark, order));
            return order.equals(DAY_FIRST);
        }
        String order = answers.count(DAY_FIRST) >= answers.count(MONTH_FIRST) ? DAY_FIRST : MONTH_FIRST;
        // Among several marks, the values may contradict what is known of one, but prove nothing new of it.
        marks.stream()
                .filter(mark -> answers.any(order)
                        && (marks.size() == 1 || memory.recall(mark).isPresent()))
                .forEach(mark -> memory.note(mark, order));
        return order.equals(DAY_FIRST);
    }

    /** For dates that fit both orders: the one on which this batch's other dates and the earlier loads all agree. */
    private String onlyOrder(List<String> marks, Answers answers) {
        List<String> earlier =
                marks.stream().flatMap(mark -> memory.recall(mark).stream()).toList();
        List<String> orders = Stream.concat(
                        earlier.stream(), Stream.of(DAY_FIRST, MONTH_FIRST).filter(answers::any))
                .distinct()
                .toList();
        boolean isAgreed = orders.equals(List.of(DAY_FIRST)) || orders.equals(List.of(MONTH_FIRST));
        if (isAgreed && (marks.size() == 1 || earlier.size() == marks.size())) {
            return orders.get(0);
        }
        String example = answers.example("either");
        throw new Failure((isAgreed || earlier.isEmpty() ? "In" : "The order of dates has changed between loads, so in")
                + " column '%s', '%s' may have the day or the month first. Say which: add format: \"%s\" or format: \"%s\" to the column."
                        .formatted(column, example, formatOf(example, "dd", "MM"), formatOf(example, "MM", "dd")));
    }

    private static String formatOf(String example, String first, String second) {
        String hour = example.matches(".*[AaPp][Mm]") ? "hh" : "HH";
        return example.replaceFirst("[AaPp][Mm]$", "a")
                .replaceFirst("^\\d+(.)\\d+(.)\\d+", first + "$1" + second + "$2yyyy")
                .replaceFirst("\\d+:\\d+", hour + ":mm")
                .replaceFirst("(Z|UTC|[+-][\\d:]+)$", "XXX")
                .replaceFirst(":\\d+", ":ss")
                .replaceFirst("\\.\\d+", ".SSS");
    }

    private static String withMonthNumber(String value) {
        return "coalesce(strftime(try_strptime(translate(%s, '-,', ' '), %s), '%%Y-%%m-%%d') || %s, %s)"
                .formatted(
                        extract(value, NAMED, 0),
                        NAMED_FORMATS,
                        replacing(NAMED, "").apply(value),
                        value);
    }

    private static String on24HourClock(String value) {
        return "coalesce(%s || (try_cast(%s as int) %% 12 + if(upper(%s) = 'P', 12, 0)) || %s, %s)"
                .formatted(
                        extract(value, TWELVE_HOUR, 1),
                        extract(value, TWELVE_HOUR, 2),
                        extract(value, TWELVE_HOUR, 4),
                        extract(value, TWELVE_HOUR, 3),
                        value);
    }
}
