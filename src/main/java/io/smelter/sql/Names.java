package io.smelter.sql;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Message;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.Function;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Helps with identifiers, which match in any letter case, and which every engine takes in double quotes. */
public final class Names {
    /** SQL Server's limit, held on both engines so that a project can move. */
    public static final int MAX_LENGTH = 128;

    private Names() {}

    public static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    public static String quote(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String quoteAll(Collection<String> names) {
        return names.stream().map(Names::quote).collect(joining(", "));
    }

    public static boolean contains(Collection<String> names, String name) {
        return names.stream().anyMatch(name::equalsIgnoreCase);
    }

    /** Says whether the name fits a pattern in which * is any text. A regex of many stars could be busy for hours. */
    public static boolean matches(String pattern, String name) {
        String[] parts = fold(pattern).split("\\*", -1);
        String folded = fold(name);
        if (parts.length == 1 || !folded.startsWith(parts[0])) {
            return folded.equals(fold(pattern));
        }
        int at = parts[0].length();
        for (int i = 1; i < parts.length - 1; i++) {
            at = folded.indexOf(parts[i], at);
            if (at < 0) {
                return false;
            }
            at += parts[i].length();
        }
        return folded.substring(at).endsWith(parts[parts.length - 1]);
    }

    /** Gives a sentence to append to "unknown X.": the nearest valid name, or else the list of valid ones. */
    public static String hint(String misspelt, Collection<String> valid) {
        Function<String, Integer> distance =
                name -> LevenshteinDistance.getDefaultInstance().apply(fold(misspelt), fold(name));
        int tolerance = Math.max(2, misspelt.length() / 3);
        return valid.stream()
                .min(Comparator.comparing(distance))
                .map(nearest -> distance.apply(nearest) <= tolerance
                        ? " Did you mean '" + nearest + "'?"
                        : " Choose from: " + abridge(valid) + ".")
                .orElse("");
    }

    /** Gives the {@link #hint} as data, for valid names that may be a file's header cells, and so its first row. */
    public static Message hintFromData(String misspelt, Collection<String> valid) {
        return valid.isEmpty()
                ? Message.EMPTY
                : Message.of(" {}", hint(misspelt, valid).strip());
    }

    /** Joins names for a sentence, and cuts a long list short. */
    public static String abridge(Collection<?> names) {
        int shown = 24;
        String list = names.stream().limit(shown).map(Object::toString).collect(joining(", "));
        return names.size() > shown ? list + " and " + (names.size() - shown) + " more" : list;
    }

    /** Quotes each name, and joins them as {@link #abridge} does. */
    public static String abridgeQuoted(Collection<String> names) {
        return abridge(names.stream().map(name -> "'" + name + "'").toList());
    }
}
