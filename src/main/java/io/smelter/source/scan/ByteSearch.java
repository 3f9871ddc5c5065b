package io.smelter.source.scan;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Searches eight bytes at a time, held in one {@code long} (a technique known as SWAR). A search sets the top bit of
 * each byte that matches. Only the first match is reliable, because a borrow can spill into the bytes after it.
 */
public final class ByteSearch {
    public static final long TOP_BITS = 0x8080808080808080L;

    private static final long ONES = 0x0101010101010101L;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private ByteSearch() {}

    /** Reads eight bytes, of which the first is the lowest. */
    public static long at(byte[] bytes, int index) {
        return (long) LONGS.get(bytes, index);
    }

    public static long eightOf(int octet) {
        return ONES * octet;
    }

    public static long equal(long word, long eightOfByte) {
        return below(word ^ eightOfByte, ONES);
    }

    public static long below(long word, long eightOfByte) {
        return (word - eightOfByte) & ~word & TOP_BITS;
    }

    public static int firstMatch(long matches) {
        return Long.numberOfTrailingZeros(matches) >>> 3;
    }

    /** Turns each digit of the word into 0. */
    static long withZeroedDigits(long word) {
        long fromZero = word ^ ONES * '0';
        long digits = ~((fromZero & ~TOP_BITS) + ONES * (0x80 - 10) | fromZero) & TOP_BITS;
        return word & ~((digits >>> 7) * 0x0F);
    }
}
