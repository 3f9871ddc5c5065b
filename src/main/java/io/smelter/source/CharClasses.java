package io.smelter.source;

import io.smelter.source.TextShape.Trait;
import java.util.EnumSet;
import java.util.Set;

/** What each character rules out, as bits, so that a scan learns a column's {@link TextShape} with one "or" each. */
public final class CharClasses {
    public static final int NOT_BLANK = 1;
    private static final int NOT_DIGITS = 2;
    private static final int NOT_NUMBER = 4;
    private static final int NOT_ISO = 8;
    private static final int ANY = NOT_BLANK | NOT_DIGITS | NOT_NUMBER | NOT_ISO;
    /** The class of the characters that the scan looks at one by one. */
    public static final int STRUCTURE = 16;

    private static final int MAX_ISO_LENGTH = "2026-01-31T14:30:00.123456".length();
    private static final int ISO_DASH = "2026".length();
    private static final int ISO_POINT = "2026-01-31T14:30:00".length();
    private static final byte[] IN_VALUES = inValues();

    private CharClasses() {}

    private static byte[] inValues() {
        byte[] classes = new byte[Character.MAX_VALUE + 1];
        for (int c = 0; c < classes.length; c++) {
            classes[c] = (byte) (Character.isWhitespace(c) ? ANY & ~NOT_BLANK : ANY);
        }
        classify(classes, "0123456789-", NOT_BLANK);
        classify(classes, ".", NOT_BLANK | NOT_DIGITS);
        classify(classes, ":+TZ", NOT_BLANK | NOT_DIGITS | NOT_NUMBER);
        classify(classes, " ", NOT_DIGITS | NOT_NUMBER);
        return classes;
    }

    private static void classify(byte[] classes, String characters, int characterClass) {
        characters.chars().forEach(c -> classes[c] = (byte) characterClass);
    }

    /** The class of each character, by its code. */
    public static byte[] withStructure(String structural) {
        byte[] classes = IN_VALUES.clone();
        classify(classes, structural, STRUCTURE);
        return classes;
    }

    /** Of a character that is only part of a value, and so proves nothing but whether it is blank. */
    public static int ofFragment(char c) {
        return IN_VALUES[c] | (ANY & ~NOT_BLANK);
    }

    /** What a whole value rules out by where its characters stand. */
    public static int byPosition(char[] text, int start, int length) {
        // Where the fraction of a second starts early, a short value can still have a seventh digit.
        boolean iso = length > ISO_DASH
                && length <= MAX_ISO_LENGTH
                && text[start + ISO_DASH] == '-'
                && text[start + 1] != '-'
                && text[start + 2] != '-'
                && (length <= ISO_POINT || !Character.isDigit(text[start + ISO_POINT]));
        int end = start + length;
        boolean signBehind = text[end - 1] == '-';
        boolean groupedByPoints = length > 8 && text[end - 4] == '.' && text[end - 8] == '.';
        return (iso ? 0 : NOT_ISO) | (signBehind || groupedByPoints ? NOT_DIGITS | NOT_NUMBER : 0);
    }

    /** All that a whole value rules out. */
    public static int ofValue(char[] text, int start, int length) {
        int seen = length == 0 ? 0 : byPosition(text, start, length);
        for (int i = start; i < start + length; i++) {
            seen |= IN_VALUES[text[i]];
        }
        return seen;
    }

    public static TextShape shape(int seen, boolean mayBeEuropean) {
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        if ((seen & NOT_DIGITS) == 0) {
            traits.add(Trait.DIGITS);
        }
        if ((seen & NOT_NUMBER) == 0) {
            traits.add(Trait.PLAIN_NUMBER);
        }
        if ((seen & NOT_ISO) == 0) {
            traits.add(Trait.ISO_DATE);
        }
        if (mayBeEuropean) {
            traits.add(Trait.MAY_BE_EUROPEAN);
        }
        return new TextShape(traits);
    }
}
