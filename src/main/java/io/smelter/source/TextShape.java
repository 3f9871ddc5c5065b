package io.smelter.source;

import io.smelter.sql.SqlType;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a reader has proved about every value of a text column, so that typing can skip checks that cannot fail.
 *
 * @param patterns each value that is not empty has one of these, with 9 for a digit and ? for a letter, as in
 *     {@code -99.99}; null if they are not known
 * @param mayHaveUncastable whether a value may be empty text, or look like an ISO date or timestamp that does not exist
 * @param longest no value has more UTF-16 units
 * @param mayBeEuropean whether the file's separator is not the comma, so that 1.234 may well mean 1234
 */
public record TextShape(@Nullable Set<String> patterns, boolean mayHaveUncastable, int longest, boolean mayBeEuropean) {
    public static final int ANY_LENGTH = Integer.MAX_VALUE;
    public static final TextShape ANY = unknown(false);

    public static TextShape unknown(boolean mayBeEuropean) {
        return new TextShape(null, true, ANY_LENGTH, mayBeEuropean);
    }

    /** Says whether every pattern is known to match. */
    public boolean all(String regex) {
        return patterns != null
                && patterns.stream().allMatch(Pattern.compile(regex).asMatchPredicate());
    }

    /** Does the same, but ignores words such as n/a, which say nothing about the format of numbers or dates. */
    public boolean allWithDigits(String regex) {
        return all("[^9]*|" + regex);
    }

    /** Says whether all values are plain numbers, with too few whole digits to overflow the type. */
    public boolean staysWithin(SqlType number) {
        int digits = number.isInteger() ? number.wholeDigits() - 1 : number.wholeDigits();
        String sign = number.is(SqlType.Kind.TINYINT) ? "" : "-?";
        return digits > 0 && all(sign + "9{1," + digits + "}([.,]9+)?");
    }

    /** Gives the shape of two files' values together. */
    public TextShape and(TextShape other) {
        return new TextShape(
                patterns == null || other.patterns == null
                        ? null
                        : Stream.concat(patterns.stream(), other.patterns.stream())
                                .collect(Collectors.toSet()),
                mayHaveUncastable || other.mayHaveUncastable,
                Math.max(longest, other.longest),
                mayBeEuropean || other.mayBeEuropean);
    }
}
