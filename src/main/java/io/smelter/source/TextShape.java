package io.smelter.source;

import io.smelter.sql.SqlType;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a scan has proved of every value of a text column, so that typing can leave out work that cannot matter.
 *
 * @param outlines each value that is not empty has one of these patterns; null if they are not known
 * @param mayHaveImpostors whether a value may be empty text, or look like an ISO date or timestamp and be none
 * @param longest no value has more UTF-16 units
 * @param mayBeEuropean from a file with another separator than the comma, where 1.234 may well be a thousand and more
 */
public record TextShape(@Nullable Set<String> outlines, boolean mayHaveImpostors, int longest, boolean mayBeEuropean) {
    public static final int ANY_LENGTH = Integer.MAX_VALUE;
    public static final TextShape ANY = unknown(false);

    public static TextShape unknown(boolean mayBeEuropean) {
        return new TextShape(null, true, ANY_LENGTH, mayBeEuropean);
    }

    /** Says whether every outline is known to match. */
    public boolean all(String regex) {
        return outlines != null
                && outlines.stream().allMatch(Pattern.compile(regex).asMatchPredicate());
    }

    /** The same but for words, such as n/a, which say nothing of how numbers or dates are spelt. */
    public boolean allWithDigits(String regex) {
        return all("[^9]*|" + regex);
    }

    /** Says whether the values are all plain numbers, with too few digits before any decimal mark to overflow the type. */
    public boolean staysWithin(SqlType number) {
        int digits = number.isInteger() ? number.wholeDigits() - 1 : number.wholeDigits();
        String sign = number.is(SqlType.Kind.TINYINT) ? "" : "-?";
        return digits > 0 && all(sign + "9{1," + digits + "}([.,]9+)?");
    }

    /** The shape of two files' values together. */
    public TextShape and(TextShape other) {
        return new TextShape(
                outlines == null || other.outlines == null
                        ? null
                        : Stream.concat(outlines.stream(), other.outlines.stream())
                                .collect(Collectors.toSet()),
                mayHaveImpostors || other.mayHaveImpostors,
                Math.max(longest, other.longest),
                mayBeEuropean || other.mayBeEuropean);
    }
}
