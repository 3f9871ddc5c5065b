package io.smelter.source;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** What a scan has proved of every value of a text column, so that parsing can leave out work that cannot matter. */
public record TextShape(Set<Trait> traits) {
    public enum Trait {
        /** Only digits and minus signs, and no sign at the end. */
        DIGITS,
        /** The same, and points that do not group as in 1.234.567. */
        PLAIN_NUMBER,
        /** A dash after the year, no letter but T and Z, and no room for a seventh digit of a second. */
        ISO_DATE,
        /** From a file with another separator than the comma, where 1.234 may well be a thousand and more. */
        MAY_BE_EUROPEAN
    }

    public static final TextShape ANY = new TextShape(Set.of());

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** What still holds once the values have been changed. */
    TextShape ofOtherValues() {
        return is(Trait.MAY_BE_EUROPEAN) ? new TextShape(Set.of(Trait.MAY_BE_EUROPEAN)) : ANY;
    }

    /** The shape of two files' values together. */
    public TextShape and(TextShape other) {
        return new TextShape(Arrays.stream(Trait.values())
                .filter(trait ->
                        trait == Trait.MAY_BE_EUROPEAN ? is(trait) || other.is(trait) : is(trait) && other.is(trait))
                .collect(Collectors.toSet()));
    }
}
