package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code columns:}. */
final class ColumnReader {
    private static final Pattern PATTERN_LETTERS = Pattern.compile("'([^']*)'|([A-Za-z])\\2*");

    private ColumnReader() {}

    static List<ColumnRule> read(Setting columns) {
        Set<String> seen = new HashSet<>();
        List<ColumnRule> rules = new ArrayList<>();
        for (Setting entry : columns.entries()) {
            if (!seen.add(fold(entry.key()))) {
                entry.problem("'" + entry.key() + "' is declared twice: letter case does not tell columns apart.");
            }
            rules.add(
                    entry.isMap()
                            ? withRules(entry)
                            : new ColumnRule(entry.key(), entry.key(), type(entry), false, null, null, true, null));
        }
        return List.copyOf(rules);
    }

    private static ColumnRule withRules(Setting column) {
        column.allowing("from", "type", "required", "format", "decimal", "store", "scd", "description");
        SqlType type = type(column.get("type"));
        Setting format = column.get("format");
        Setting decimal = column.get("decimal");
        if (format.isPresent() && (type == null || !(type.hasDate() || type.hasTime()))) {
            format.problem("'format' spells dates and times. Give the column such a type, or remove it.");
        }
        if (decimal.isPresent() && (type == null || !type.isNumber())) {
            decimal.problem("'decimal' is the decimal mark of numbers. Give the column such a type, or remove it.");
        }
        return new ColumnRule(
                column.key(),
                column.get("from").text().orElse(column.key()),
                type,
                column.get("required").flag(false),
                format.as(ColumnReader::strftime).orElse(null),
                decimal.oneOf(".", ",").orElse(null),
                column.get("store").flag(true),
                Scd.read(column.get("scd")).orElse(null));
    }

    private static @Nullable SqlType type(Setting setting) {
        return setting.as(SqlType::parse).orElse(null);
    }

    /** Takes {@code dd/MM/yyyy} as Java and .NET write it, or {@code %d/%m/%Y}. */
    private static String strftime(String format) {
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
