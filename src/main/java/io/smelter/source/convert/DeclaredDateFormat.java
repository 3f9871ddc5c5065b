package io.smelter.source.convert;

import static io.smelter.error.Message.safe;
import static io.smelter.source.convert.FormatDetector.contains;
import static io.smelter.source.convert.FormatDetector.extract;
import static io.smelter.source.convert.FormatDetector.literal;
import static io.smelter.source.convert.FormatDetector.replacing;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Parses dates and times by the column's {@code format}.
 *
 * @param pattern in strptime's syntax
 * @param hasRealDates whether the source stores some values as dates or times, which come in ISO whatever the format
 */
record DeclaredDateFormat(String column, SqlType type, String pattern, boolean hasRealDates, Runnable onSeventhDigit)
        implements FormatDetector {
    private static final Pattern ADJOINING_NUMBERS = Pattern.compile("(%[YymdHIMS]){2,}");
    private static final String FINAL_OFFSET = ParseSql.OFFSET + "$";
    private static final String ISO =
            "\\d{4}-\\d\\d-\\d\\d|(\\d{4}-\\d\\d-\\d\\d[ T])?\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|\\+00)?";

    @Override
    public Map<String, String> conditions(String value) {
        // Only %n and real times have more than six digits of a second.
        return pattern.contains("%n") || hasRealDates
                ? Map.of("seventhDigit", contains(value, "[.,]\\d{6}0*[1-9]"))
                : Map.of();
    }

    @Override
    public List<UnaryOperator<String>> rewrites(ConditionCounts found) {
        if (found.any("seventhDigit")) {
            onSeventhDigit.run();
        }
        UnaryOperator<String> typed =
                pattern.endsWith("%z") ? this::plainWithOwnOffset : value -> plain(value, pattern);
        if (!hasRealDates) {
            return List.of(typed);
        }
        if (pattern.startsWith("%Y-%d-")) {
            throw new Failure(
                    ErrorCode.AMBIGUOUS_FORMAT,
                    "Column '{}' has real dates, which cannot be told from text in its 'format'. Store all its values in one way.",
                    safe(column));
        }
        return List.of(value -> "case when " + FormatDetector.matches(value, ISO) + " then " + value + " else "
                + typed.apply(value) + " end");
    }

    /** Parses the local time and appends its offset, because strptime would convert the time to UTC. */
    private String plainWithOwnOffset(String value) {
        String local = plain(replacing(FINAL_OFFSET, "").apply(value), pattern.replaceFirst(" ?%z$", ""));
        return local + " || nullif(" + extract(value, FINAL_OFFSET, 1) + ", '')";
    }

    private String plain(String value, String format) {
        String parsed = "try_strptime(" + value + ", " + literal(format) + ")";
        String plainFormat =
                (type.hasDate() ? "%Y-%m-%d " : "") + "%H:%M:%S.%f" + (format.matches(".*%[zZ].*") ? "%z" : "");
        // strptime reads 25 as the year 25, and the word infinity as 1900.
        return "case when year(%1$s) >= 1000 and %2$s%3$s then strftime(%1$s, '%4$s') end"
                .formatted(parsed, contains(value, "\\d"), hasFullWidths(value, format), plainFormat);
    }

    /** Requires adjoining fields to have all their digits, because strptime would split 2026111 wherever it can. */
    private static String hasFullWidths(String value, String format) {
        return ADJOINING_NUMBERS
                .matcher(format)
                .results()
                .map(run -> run.group().replace("%Y", "yyyy").length())
                .map(digits -> " and " + contains(value, "\\d{" + digits + "}"))
                .collect(joining());
    }
}
