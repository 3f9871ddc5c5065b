package io.smelter.source.scan;

import io.smelter.source.TextShape;
import java.time.Month;
import java.time.Year;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Collects the patterns of a text column's values, from which typing can prove that a plain cast is safe.
 *
 * <p>A pattern has 9 for each digit, the punctuation of numbers and dates as it is, and ? for anything else. A million
 * amounts have about a dozen patterns, such as {@code -99.99}, and what holds for those holds for every value.
 *
 * <p>To keep up with the scanners, a value is read as up to four 8-byte words with its digits zeroed, and looked up in a
 * small hash table. Only a value that is not there yet is turned into a pattern. The profiler gives up on values that
 * are too long or too varied to be numbers or dates.
 */
public final class PatternProfiler {
    private static final String PUNCTUATION = "-.,:/ +TZ";
    private static final int WORDS = 4;
    private static final int MAX_BYTES = WORDS * Long.BYTES;
    private static final int SLOT_BITS = 8;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final int MAX_ENTRIES = 200;
    private static final long HASH_MULTIPLIER = 0x9E3779B97F4A7C15L;
    /** Fills a word past the value's end. No UTF-8 has this byte. */
    private static final long FILLER = -1;

    private static final long[] NO_SLOTS = {};

    /** A hash table of the values seen so far, with their digits zeroed. */
    private long[] slots = new long[WORDS * SLOTS];

    private int entries;
    /** Null once the values are too long or too varied to be numbers or dates. */
    private @Nullable Set<String> patterns = new HashSet<>();

    private boolean hasUncastable;

    /** Adds a value in UTF-8. The array must have eight more bytes after it. */
    public void add(byte[] text, int start, int end) {
        if (patterns != null && !(end - start <= Long.BYTES && isInItsSlot(word(text, start, end)))) {
            lookUp(text, start, end);
        }
    }

    private boolean isInItsSlot(long onlyWord) {
        int at = slot(onlyWord, FILLER, FILLER, FILLER);
        return slots[at] == onlyWord && slots[at + 1] == FILLER;
    }

    private static int slot(long first, long second, long third, long fourth) {
        long hash = (first + 31 * (second + 31 * (third + 31 * fourth))) * HASH_MULTIPLIER;
        return WORDS * (int) (hash >>> (Long.SIZE - SLOT_BITS));
    }

    private void lookUp(byte[] text, int start, int end) {
        int length = end - start;
        if (length > MAX_BYTES) {
            giveUp();
            return;
        }
        if (length == 0
                || (length >= "0000-00-00".length()
                        && text[start + 4] == '-'
                        && !isValidDateTime(text, start, length))) {
            hasUncastable = true;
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
        addPattern(text, start, end);
    }

    private static long word(byte[] text, int at, int end) {
        if (at >= end) {
            return FILLER;
        }
        // It shifts in two steps, because Java treats a shift by 64 as a shift by 0.
        int half = Math.min(end - at, Long.BYTES) * (Byte.SIZE / 2);
        return ByteSearch.withZeroedDigits(ByteSearch.at(text, at)) | FILLER << half << half;
    }

    /** Says whether the day and time exist, for a value that is laid out as 2026-01-31 23:59:59 or a prefix of that. */
    private static boolean isValidDateTime(byte[] text, int at, int length) {
        int year = 100 * twoDigits(text, at) + twoDigits(text, at + 2);
        int month = twoDigits(text, at + 5);
        int day = twoDigits(text, at + 8);
        return year >= 1
                && month >= 1
                && month <= 12
                && day >= 1
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)))
                && (length < 16 || (twoDigits(text, at + 11) < 24 && twoDigits(text, at + 14) < 60))
                && (length < 19 || twoDigits(text, at + 17) < 60);
    }

    private static int twoDigits(byte[] text, int at) {
        return 10 * (text[at] - '0') + text[at + 1] - '0';
    }

    private void addPattern(byte[] text, int start, int end) {
        StringBuilder symbols = new StringBuilder();
        for (int i = start; i < end; i++) {
            symbols.append(
                    text[i] >= '0' && text[i] <= '9' ? '9' : PUNCTUATION.indexOf(text[i]) < 0 ? '?' : (char) text[i]);
        }
        String pattern = symbols.toString();
        // Digits among letters, as in a code, rule out every shortcut. So does JSON's escape of a digit.
        if (++entries > MAX_ENTRIES || (pattern.contains("9") && pattern.contains("?"))) {
            giveUp();
        } else if (patterns != null && end > start) {
            patterns.add(pattern);
        }
    }

    /** Stops profiling, as when a value is seen only in pieces or the patterns are not needed. */
    public void giveUp() {
        patterns = null;
        slots = NO_SLOTS;
    }

    public TextShape shape(int longest, boolean mayBeEuropean) {
        return new TextShape(patterns, patterns == null || hasUncastable, longest, mayBeEuropean);
    }
}
