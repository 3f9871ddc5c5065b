package io.smelter.source.scan;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Looks at eight bytes at a time. A search marks a byte by its top bit, and only its first mark is sure to be right. */
public final class ByteSearch {
    public static final long TOP_BITS = 0x8080808080808080L;

    private static final long ONES = 0x0101010101010101L;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private ByteSearch() {}

    /** The first byte is the lowest. */
    public static long at(byte[] bytes, int index) {
        return (long) LONGS.get(bytes, index);
    }

    public static long eightOf(int octet) {
        return ONES * octet;
    }

    public static long equal(long word, long eightAlike) {
        return below(word ^ eightAlike, ONES);
    }

    public static long below(long word, long eightAlike) {
        return (word - eightAlike) & ~word & TOP_BITS;
    }

    public static int firstMarked(long marks) {
        return Long.numberOfTrailingZeros(marks) >>> 3;
    }

    /** The word with each digit turned into 0. */
    static long withZeroedDigits(long word) {
        long fromZero = word ^ ONES * '0';
        long digits = ~((fromZero & ~TOP_BITS) + ONES * (0x80 - 10) | fromZero) & TOP_BITS;
        return word & ~((digits >>> 7) * 0x0F);
    }
}
