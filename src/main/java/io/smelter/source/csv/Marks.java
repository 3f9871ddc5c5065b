package io.smelter.source.csv;

import static io.smelter.source.input.DataFile.UNDECODABLE;

import io.smelter.source.scan.ByteSearch;
import io.smelter.source.scan.Utf8Bytes;

/** Finds in UTF-8 the characters that matter to a file's structure, and measures the text between them. */
final class Marks {
    static final char BYTE_ORDER_MARK = '\uFEFF';

    private static final long PAST_LINE_ENDS = ByteSearch.eightOf('\r' + 1);

    private final char delimiter;
    private final long delimiters;
    private final char quote;
    private final long quotes;
    private int surplusBytes;

    Marks(char delimiter, char quote) {
        this.quote = quote;
        this.quotes = eightOf(quote);
        this.delimiter = delimiter;
        this.delimiters = eightOf(delimiter);
    }

    /** A character beyond ASCII is found by its top bits, so any other mark can stand in for it. */
    private static long eightOf(char mark) {
        return ByteSearch.eightOf(mark < 0x80 ? mark : '\n');
    }

    boolean isMark(int c) {
        return c == delimiter
                || c == '\n'
                || c == quote
                || c == '\r'
                || c == '\0'
                || c == UNDECODABLE
                || c == BYTE_ORDER_MARK;
    }

    /** Where the next one starts. There has to be one, and a word's room after it. */
    int next(byte[] bytes, int from) {
        surplusBytes = 0;
        int at = nextSuspect(bytes, from);
        return bytes[at] == delimiter || bytes[at] == '\n' ? at : nextFromSuspect(bytes, at);
    }

    /** By how many the bytes that {@link #next} has passed over outnumber their UTF-16 units. */
    int surplusBytes() {
        return surplusBytes;
    }

    private int nextSuspect(byte[] bytes, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long word = ByteSearch.at(bytes, at);
            long suspects = ByteSearch.equal(word, delimiters)
                    | ByteSearch.equal(word, quotes)
                    | ByteSearch.below(word, PAST_LINE_ENDS)
                    | (word & ByteSearch.TOP_BITS);
            if (suspects != 0) {
                return at + ByteSearch.firstMarked(suspects);
            }
        }
    }

    private int nextFromSuspect(byte[] bytes, int from) {
        int at = from;
        for (int c = Utf8Bytes.character(bytes, at); !isMark(c); c = Utf8Bytes.character(bytes, at)) {
            int length = Utf8Bytes.length(bytes[at]);
            surplusBytes += length - Character.charCount(c);
            at += length;
            at = bytes[at] < 0 ? at : nextSuspect(bytes, at);
        }
        return at;
    }

    /** Where a full chunk is best cut: after its last mark or, if one value fills it, between two characters. */
    int endOfWholeValues(byte[] chunk, int length) {
        int last = length - Utf8Bytes.LONGEST;
        for (int at = last; at >= 0; at--) {
            int c = Utf8Bytes.character(chunk, at);
            if (isMark(c) && c != UNDECODABLE) {
                return at + Utf8Bytes.length(chunk[at]);
            }
        }
        int end = last;
        while (end < length - 1 && Utf8Bytes.isContinuation(chunk[end])) {
            end++;
        }
        return end;
    }
}
