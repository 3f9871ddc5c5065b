package io.smelter.source.convert;

import static io.smelter.error.Message.safe;
import static io.smelter.source.convert.FormatDetector.contains;
import static io.smelter.source.convert.FormatDetector.extract;
import static io.smelter.source.convert.FormatDetector.replacing;

import io.smelter.error.ErrorCode;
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

/**
 * Detects the format of a column of dates or times that declares none, and rewrites its values as ISO 8601.
 *
 * <ol>
 *   <li>If the column's {@link TextShape} shows only ISO values, nothing is rewritten.
 *   <li>Otherwise one query counts the values of each kind: day first (25/04/2026), month first (04/25/2026), either
 *     (03/04/2026), year first, compact, with a month's name, and with AM or PM.
 *   <li>If any value fits both orders, the other values and the {@link FormatHistory} must agree on one, or the load
 *     fails. If none does, the more frequent order wins, and rows in the other are rejected.
 *   <li>Each kind that occurs adds one rewrite.
 * </ol>
 */
record DateFormatDetector(String column, SqlType type, TextShape shape, FormatHistory history, Runnable onSeventhDigit)
        implements FormatDetector {
    private static final String DAY_FIRST = "dayFirst";
    private static final String MONTH_FIRST = "monthFirst";
    private static final List<String> SEPARATORS = List.of("/", ".", "-");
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

    /** Gives a regex for a date with the year last. The year must end there, or a fifth digit would join the day. */
    private static String yearLast(String first, String second) {
        return "^" + first + "[./-]" + second + "[./-](\\d{4})(?:$|,?([ T]))";
    }

    @Override
    public Map<String, String> conditions(String value) {
        if (shape.allWithDigits(ISO_OUTLINE)) {
            return Map.of();
        }
        if (provenSeparator().isPresent()) {
            return orderConditions(value, provenSeparator().get());
        }
        Map<String, String> conditions = new HashMap<>(Map.of(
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
        SEPARATORS.forEach(separator ->
                conditions.put(separator, contains(value, "^\\d{1,2}[" + separator + "]\\d{1,2}[./-]\\d{4}")));
        return conditions;
    }

    /** Gives the separator if all values have the year last and use only that one. Splitting is faster than a regex. */
    private Optional<String> provenSeparator() {
        return SEPARATORS.stream()
                .filter(separator -> shape.allWithDigits("99?[%1$s]99?[%1$s]9999( 99?:99(:99)?)?".formatted(separator)))
                .findFirst();
    }

    private static String part(String value, String separator, int number) {
        return "split_part(%s, '%s', %d)".formatted(value, separator, number);
    }

    private static Map<String, String> orderConditions(String value, String separator) {
        String first = "try_cast(" + part(value, separator, 1) + " as tinyint)";
        String second = "try_cast(" + part(value, separator, 2) + " as tinyint)";
        String dayThenMonth = "%s between 13 and 31 and %s between 1 and 12";
        return Map.of(
                DAY_FIRST,
                dayThenMonth.formatted(first, second),
                MONTH_FIRST,
                dayThenMonth.formatted(second, first),
                "either",
                "%1$s between 1 and 12 and %2$s between 1 and 12 and %1$s <> %2$s".formatted(first, second),
                separator,
                value + " is not null");
    }

    private static UnaryOperator<String> reordering(String separator, boolean isDayFirst) {
        return value -> "concat(left(%1$s, 4), '-', %2$s, '-', %3$s, substr(%1$s, 5))"
                .formatted(
                        part(value, separator, 3),
                        part(value, separator, isDayFirst ? 2 : 1),
                        part(value, separator, isDayFirst ? 1 : 2));
    }

    /** Allows a direct cast of ISO values, but not of the year 0 (cast as 1 BC) or 24:00 (cast as the next day). */
    @Override
    public Optional<UnaryOperator<String>> directCast() {
        if (type.hasDate() && !type.is(SqlType.Kind.TIMESTAMPTZ) && shape.all("9999-99-99")) {
            return Optional.of(guarded("%1$s > '0001'"));
        }
        return type.is(SqlType.Kind.TIMESTAMP) && shape.all("9999-99-99([ T]99:99(:99(\\.9{1,6})?)?)?")
                ? Optional.of(guarded("%1$s > '0001' and substr(%1$s, 12, 2) < '24'"))
                : Optional.empty();
    }

    private UnaryOperator<String> guarded(String condition) {
        return castCannotFail() ? UnaryOperator.identity() : ("case when " + condition + " then %1$s end")::formatted;
    }

    @Override
    public boolean castCannotFail() {
        return !shape.mayHaveUncastable();
    }

    @Override
    public List<UnaryOperator<String>> rewrites(ConditionCounts found) {
        if (provenSeparator().filter(found::any).isPresent()) {
            return List.of(reordering(provenSeparator().get(), isDayFirst(found)));
        }
        if (found.any("seventhDigit")) {
            onSeventhDigit.run();
        }
        List<UnaryOperator<String>> steps = new ArrayList<>();
        if (SEPARATORS.stream().anyMatch(found::any)) {
            steps.add(replacing(YEAR_LAST, isDayFirst(found) ? "\\3-\\2-\\1\\4" : "\\3-\\1-\\2\\4"));
        }
        if (found.any("yearFirst")) {
            steps.add(replacing(YEAR_FIRST, "\\1-\\2-\\3"));
        }
        if (found.any("compact")) {
            steps.add(replacing(COMPACT, "\\1-\\2-\\3\\4"));
        }
        if (found.any("named")) {
            steps.add(DateFormatDetector::withMonthNumber);
        }
        if (found.any("twelveHour")) {
            steps.add(DateFormatDetector::on24HourClock);
        }
        return steps;
    }

    /** Decides the order, and records it for each separator: 25.04.2026 says nothing of how 03/04/2026 is meant. */
    private boolean isDayFirst(ConditionCounts found) {
        List<String> separators = SEPARATORS.stream().filter(found::any).toList();
        if (found.any("either")) {
            String order = agreedOrder(separators, found);
            separators.forEach(separator -> history.note(separator, order));
            return order.equals(DAY_FIRST);
        }
        String order = found.count(DAY_FIRST) >= found.count(MONTH_FIRST) ? DAY_FIRST : MONTH_FIRST;
        // With several separators, the values may contradict one's recorded order, but cannot establish a new one.
        separators.stream()
                .filter(separator -> found.any(order)
                        && (separators.size() == 1 || history.earlier(separator).isPresent()))
                .forEach(separator -> history.note(separator, order));
        return order.equals(DAY_FIRST);
    }

    /** Gives the order on which this batch's unambiguous dates and the earlier loads all agree, or fails. */
    private String agreedOrder(List<String> separators, ConditionCounts found) {
        List<String> earlier = separators.stream()
                .flatMap(separator -> history.earlier(separator).stream())
                .toList();
        List<String> orders = Stream.concat(
                        earlier.stream(), Stream.of(DAY_FIRST, MONTH_FIRST).filter(found::any))
                .distinct()
                .toList();
        boolean isAgreed = orders.equals(List.of(DAY_FIRST)) || orders.equals(List.of(MONTH_FIRST));
        if (isAgreed && (separators.size() == 1 || earlier.size() == separators.size())) {
            return orders.get(0);
        }
        String example = found.example("either");
        throw new Failure(
                ErrorCode.AMBIGUOUS_FORMAT,
                "{} column '{}', '{}' may have the day or the month first. Say which: add format: \"{}\" or format:"
                        + " \"{}\" to the column.",
                safe(isAgreed || earlier.isEmpty() ? "In" : "The order of dates has changed between loads, so in"),
                safe(column),
                example,
                formatOf(example, "dd", "MM"),
                formatOf(example, "MM", "dd"));
    }

    /** Suggests a {@code format} for the example. Parts of the value may remain in it, so it counts as data. */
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
