package io.smelter.project.read;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Converts users' date formats to strftime patterns. */
final class DatePatterns {
    private static final Pattern PATTERN_LETTERS = Pattern.compile("'([^']*)'|([A-Za-z])\\2*");

    private DatePatterns() {}

    /** Takes {@code dd/MM/yyyy} as Java and .NET write it, or {@code %d/%m/%Y}. */
    static String strftime(String format) {
        String pattern = format.contains("%")
                ? format
                : PATTERN_LETTERS.matcher(format).replaceAll(part -> Matcher.quoteReplacement(directive(part)));
        if (pattern.contains("%d") && pattern.contains("%M") && !pattern.matches(".*%[mbB].*")) {
            throw new IllegalArgumentException("'" + format + "' has minutes but no month. Months are MM, minutes mm.");
        }
        if (pattern.matches(".*%[dmbB].*") && !pattern.matches(".*%[yY].*")) {
            throw new IllegalArgumentException("'" + format + "' has no year. Load such values as text.");
        }
        if (pattern.contains("%I") && !pattern.contains("%p")) {
            throw new IllegalArgumentException("'" + format + "' has a 12-hour clock but no AM or PM. Use HH.");
        }
        return pattern;
    }

    private static String directive(MatchResult part) {
        if (part.group(1) != null) {
            return part.group(1);
        }
        return switch (part.group()) {
            case "yyyy", "YYYY" -> "%Y";
            case "yy", "YY" -> "%y";
            case "MMMM" -> "%B";
            case "MMM" -> "%b";
            case "MM", "M" -> "%m";
            case "dd", "d", "DD" -> "%d";
            case "HH", "H" -> "%H";
            case "hh", "h" -> "%I";
            case "mm", "m" -> "%M";
            case "ss", "s" -> "%S";
            case "SSS", "SSSSSS", "fff", "ffffff" -> "%f";
            case "a", "tt" -> "%p";
            case "X", "XX", "XXX", "Z", "zzz" -> "%z";
            case "T" -> "T";
            default ->
                throw new IllegalArgumentException(
                        "A format cannot have '" + part.group() + "'. Write it like dd/MM/yyyy HH:mm:ss.");
        };
    }
}
