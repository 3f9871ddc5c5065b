package io.smelter.sql;

import java.nio.charset.StandardCharsets;

/**
 * How long a column's name may be.
 *
 * @param countsBytes whether the engine counts bytes of UTF-8, and not UTF-16 units
 */
public record NameLimit(int max, boolean countsBytes) {
    private static final int HASH_DIGITS = 8;

    public boolean allows(String name) {
        return (countsBytes ? name.getBytes(StandardCharsets.UTF_8).length : name.length()) <= max;
    }

    /** Cuts a name that is too long, and ends it with a hash of the whole, so that it depends on no other name. */
    public String shorten(String name) {
        if (allows(name)) {
            return name;
        }
        String suffix = "_" + Hashes.of(Names.fold(name)).substring(0, HASH_DIGITS);
        int end = Math.min(name.length(), max);
        while (Character.isHighSurrogate(name.charAt(end - 1)) || !allows(name.substring(0, end) + suffix)) {
            end--;
        }
        return name.substring(0, end).stripTrailing() + suffix;
    }

    @Override
    public String toString() {
        return max + (countsBytes ? " bytes" : " characters");
    }
}
