package io.smelter.source;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects the outlines of a column's values: each digit as 9, the marks of numbers and dates as they are, and anything
 * else as ?. A million amounts have a dozen, such as {@code -99.99}, and what holds for those holds for every value.
 */
public final class Outlines {
    public static final int SYMBOL_BITS = 4;

    /** By their codes. Zero is left out, so that a packed outline shows its length. */
    private static final String SYMBOLS = "\0?9-.,:/ +TZ";

    private static final int PER_WORD = Long.SIZE / SYMBOL_BITS;
    private static final int SLOT_BITS = 8;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final int MOST = 200;
    private static final long SCATTER = 0x9E3779B97F4A7C15L;
    private static final byte[] CODES = codes();

    /** A hash table of packed outlines, each as its last 16 symbols and those before them. */
    private final long[] slots = new long[2 * SLOTS];

    /** Null once the values are too long or too varied to be numbers or dates. */
    private @Nullable Set<String> found = new HashSet<>();

    /** The code of each character's symbol, from 1 to 15. */
    public static byte[] codes() {
        byte[] codes = new byte[Character.MAX_VALUE + 1];
        Arrays.fill(codes, (byte) SYMBOLS.indexOf('?'));
        Arrays.fill(codes, '0', '9', (byte) SYMBOLS.indexOf('9'));
        SYMBOLS.chars().skip(1).forEach(symbol -> codes[symbol] = (byte) SYMBOLS.indexOf(symbol));
        return codes;
    }

    public void add(char[] text, int start, int end) {
        if (found != null && end > start) {
            add(text, start, end, packed(text, start, end));
        }
    }

    /** For a scan that has shifted the value's codes into {@code tail} on its way. */
    public void add(char[] text, int start, int end, long tail) {
        if (found == null || end - start > 2 * PER_WORD) {
            giveUp();
            return;
        }
        long head = end - start <= PER_WORD ? 0 : packed(text, start, end - PER_WORD);
        int slot = (int) (((tail + 31 * head) * SCATTER) >>> (Long.SIZE - SLOT_BITS));
        for (; slots[2 * slot] != 0; slot = (slot + 1) % SLOTS) {
            if (slots[2 * slot] == tail && slots[2 * slot + 1] == head) {
                return;
            }
        }
        slots[2 * slot] = tail;
        slots[2 * slot + 1] = head;
        found.add(outline(text, start, end));
        if (found.size() > MOST) {
            giveUp();
        }
    }

    /** For a value that is seen only in parts. */
    public void giveUp() {
        found = null;
    }

    private static long packed(char[] text, int start, int end) {
        long packed = 0;
        for (int i = start; i < end; i++) {
            packed = packed << SYMBOL_BITS | CODES[text[i]];
        }
        return packed;
    }

    private static String outline(char[] text, int start, int end) {
        StringBuilder outline = new StringBuilder();
        for (int i = start; i < end; i++) {
            outline.append(SYMBOLS.charAt(CODES[text[i]]));
        }
        return outline.toString();
    }

    public TextShape shape(int longest, boolean mayBeEuropean) {
        return new TextShape(found, longest, mayBeEuropean);
    }
}
