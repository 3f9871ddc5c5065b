package io.smelter.source.scan;

import io.smelter.source.TextShape;
import java.time.Month;
import java.time.Year;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects the outlines of a column's values: each digit as 9, the marks of numbers and dates as they are, and anything
 * else as ?. A million amounts have a dozen, such as {@code -99.99}, and what holds for those holds for every value.
 */
public final class PatternProfiler {
    private static final String MARKS = "-.,:/ +TZ";
    private static final int WORDS = 4;
    private static final int LONGEST = WORDS * Long.BYTES;
    private static final int SLOT_BITS = 8;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final int MOST = 200;
    private static final long SCATTER = 0x9E3779B97F4A7C15L;
    /** Fills a word past the value's end. No UTF-8 has this byte. */
    private static final long FILLER = -1;

    private static final long[] NO_SLOTS = {};

    /** A hash table of the values that have been met, with their digits zeroed. */
    private long[] slots = new long[WORDS * SLOTS];

    private int taken;
    /** Null once the values are too long or too varied to be numbers or dates. */
    private @Nullable Set<String> found = new HashSet<>();

    private boolean hasImpostor;

    /** Of UTF-8, with a word's room after it. */
    public void add(byte[] text, int start, int end) {
        if (found != null && !(end - start <= Long.BYTES && isInItsSlot(word(text, start, end)))) {
            lookUp(text, start, end);
        }
    }

    private boolean isInItsSlot(long onlyWord) {
        int at = slot(onlyWord, FILLER, FILLER, FILLER);
        return slots[at] == onlyWord && slots[at + 1] == FILLER;
    }

    private static int slot(long first, long second, long third, long fourth) {
        long hash = (first + 31 * (second + 31 * (third + 31 * fourth))) * SCATTER;
        return WORDS * (int) (hash >>> (Long.SIZE - SLOT_BITS));
    }

    private void lookUp(byte[] text, int start, int end) {
        int length = end - start;
        if (length > LONGEST) {
            giveUp();
            return;
        }
        if (length == 0
                || (length >= "0000-00-00".length() && text[start + 4] == '-' && !exists(text, start, length))) {
            hasImpostor = true;
        }
        long first = word(text, start, end);
        long second = word(text, start + Long.BYTES, end);
        long third = word(text, start + 2 * Long.BYTES, end);
        long fourth = word(text, start + 3 * Long.BYTES, end);
        int at = slot(first, second, third, fourth);
        for (; slots[at] != 0; at = (at + WORDS) % (WORDS * SLOTS)) {
            if (slots[at] == first && slots[at + 1] == second && slots[at + 2] == third && slots[at + 3] == fourth) {
                return;
            }
        }
        slots[at] = first;
        slots[at + 1] = second;
        slots[at + 2] = third;
        slots[at + 3] = fourth;
        note(text, start, end);
    }

    private static long word(byte[] text, int at, int end) {
        if (at >= end) {
            return FILLER;
        }
        // In two steps, since a shift by 64 is none.
        int half = Math.min(end - at, Long.BYTES) * (Byte.SIZE / 2);
        return ByteSearch.withZeroedDigits(ByteSearch.at(text, at)) | FILLER << half << half;
    }

    /** Whether there is such a day and time, if the value is laid out as 2026-01-31 23:59:59 or its start. */
    private static boolean exists(byte[] text, int at, int length) {
        int year = 100 * pair(text, at) + pair(text, at + 2);
        int month = pair(text, at + 5);
        int day = pair(text, at + 8);
        return year >= 1
                && month >= 1
                && month <= 12
                && day >= 1
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)))
                && (length < 16 || (pair(text, at + 11) < 24 && pair(text, at + 14) < 60))
                && (length < 19 || pair(text, at + 17) < 60);
    }

    private static int pair(byte[] text, int at) {
        return 10 * (text[at] - '0') + text[at + 1] - '0';
    }

    private void note(byte[] text, int start, int end) {
        StringBuilder symbols = new StringBuilder();
        for (int i = start; i < end; i++) {
            symbols.append(text[i] >= '0' && text[i] <= '9' ? '9' : MARKS.indexOf(text[i]) < 0 ? '?' : (char) text[i]);
        }
        String outline = symbols.toString();
        // Digits among letters, as in a code, rule out every shortcut. So does JSON's escape of a digit.
        if (++taken > MOST || (outline.contains("9") && outline.contains("?"))) {
            giveUp();
        } else if (found != null && end > start) {
            found.add(outline);
        }
    }

    /** For a value that is seen only in parts, or outlines that are not needed. */
    public void giveUp() {
        found = null;
        slots = NO_SLOTS;
    }

    public TextShape shape(int longest, boolean mayBeEuropean) {
        return new TextShape(found, found == null || hasImpostor, longest, mayBeEuropean);
    }
}
