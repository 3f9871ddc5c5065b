package io.smelter.source.convert;

import static io.smelter.source.convert.FormatDetector.contains;
import static io.smelter.source.convert.FormatDetector.extract;
import static io.smelter.source.convert.FormatDetector.literal;
import static io.smelter.source.convert.FormatDetector.replacing;
import static java.util.stream.Collectors.joining;

import io.smelter.sql.SqlType;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Parses dates and times by the column's {@code format}.
 *
 * @param pattern in strptime's syntax
 */
record DeclaredDateFormat(SqlType type, String pattern, Runnable onSeventhDigit) implements FormatDetector {
    private static final Pattern ADJOINING_NUMBERS = Pattern.compile("(%[YymdHIMS]){2,}");
    private static final String FINAL_OFFSET = ParseSql.OFFSET + "$";

    @Override
    public Map<String, String> conditions(String value) {
        // Only %n takes more than six digits of a second.
        return pattern.contains("%n") ? Map.of("seventhDigit", contains(value, "[.,]\\d{6}0*[1-9]")) : Map.of();
    }

    @Override
    public List<UnaryOperator<String>> rewrites(ConditionCounts found) {
        if (found.any("seventhDigit")) {
            onSeventhDigit.run();
        }
        return List.of(pattern.endsWith("%z") ? this::plainWithOwnOffset : value -> plain(value, pattern));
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
