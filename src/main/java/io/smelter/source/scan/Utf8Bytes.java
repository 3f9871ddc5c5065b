package io.smelter.source.scan;

/** Reads single characters of UTF-8, for scanners that skip most bytes without decoding them. */
public final class Utf8Bytes {
    public static final int MAX_LENGTH = 4;
    public static final int MALFORMED = -1;

    /** By length, the lowest character that needs so many bytes. */
    private static final int[] LOWEST = {0, 0, 0x80, 0x800, 0x10000};

    private Utf8Bytes() {}

    /** Gives the length in bytes of the character that starts with this byte. */
    public static int length(byte first) {
        return first >= 0 ? 1 : Integer.numberOfLeadingZeros(~(first << 24));
    }

    public static boolean isContinuation(byte octet) {
        return (octet & 0xC0) == 0x80;
    }

    /** Gives the code point that starts here, or {@link #MALFORMED} for whatever the JDK's decoder refuses. */
    public static int character(byte[] bytes, int at) {
        return bytes[at] >= 0 ? bytes[at] : multiByte(bytes, at);
    }

    private static int multiByte(byte[] bytes, int at) {
        int length = length(bytes[at]);
        if (length < 2 || length > MAX_LENGTH) {
            return MALFORMED;
        }
        int character = bytes[at] & (0x7F >> length);
        for (int i = at + 1; i < at + length; i++) {
            if (!isContinuation(bytes[i])) {
                return MALFORMED;
            }
            character = character << 6 | (bytes[i] & 0x3F);
        }
        boolean isSurrogate = character >= Character.MIN_SURROGATE && character <= Character.MAX_SURROGATE;
        return character < LOWEST[length] || character > Character.MAX_CODE_POINT || isSurrogate
                ? MALFORMED
                : character;
    }
}
