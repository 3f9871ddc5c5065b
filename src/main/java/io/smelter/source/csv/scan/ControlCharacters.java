package io.smelter.source.csv.scan;

import io.smelter.source.scan.ByteSearch;
import io.smelter.source.scan.Utf8Bytes;

/**
 * Finds in UTF-8 the characters that give a CSV file its structure: the separator, the quote, line ends, a byte-order
 * mark, and what is not text. A search of eight bytes at a time finds candidates, which are then decoded one by one.
 */
final class ControlCharacters {
    static final char BYTE_ORDER_MARK = '\uFEFF';

    private static final long PAST_LINE_ENDS = ByteSearch.eightOf('\r' + 1);

    private final char delimiter;
    private final long delimiters;
    private final char quote;
    private final long quotes;
    private int surplusBytes;

    ControlCharacters(char delimiter, char quote) {
        this.quote = quote;
        this.quotes = eightOf(quote);
        this.delimiter = delimiter;
        this.delimiters = eightOf(delimiter);
    }

    /** The search stops at every byte beyond ASCII anyway, so a line feed can stand in for such a character. */
    private static long eightOf(char c) {
        return ByteSearch.eightOf(c < 0x80 ? c : '\n');
    }

    boolean isControl(int c) {
        return c == delimiter
                || c == '\n'
                || c == quote
                || c == '\r'
                || c == '\0'
                || c == Utf8Bytes.MALFORMED
                || c == BYTE_ORDER_MARK;
    }

    /** Gives the start of the next control character. There must be one, and eight more bytes after it. */
    int next(byte[] bytes, int from) {
        surplusBytes = 0;
        int at = nextCandidate(bytes, from);
        return bytes[at] == delimiter || bytes[at] == '\n' ? at : nextFromCandidate(bytes, at);
    }

    /** Gives the bytes that the last call of {@link #next} skipped, less their length in UTF-16 units. */
    int surplusBytes() {
        return surplusBytes;
    }

    private int nextCandidate(byte[] bytes, int from) {
        for (int at = from; ; at += Long.BYTES) {
            long word = ByteSearch.at(bytes, at);
            long candidates = ByteSearch.equal(word, delimiters)
                    | ByteSearch.equal(word, quotes)
                    | ByteSearch.below(word, PAST_LINE_ENDS)
                    | (word & ByteSearch.TOP_BITS);
            if (candidates != 0) {
                return at + ByteSearch.firstMatch(candidates);
            }
        }
    }

    private int nextFromCandidate(byte[] bytes, int from) {
        int at = from;
        for (int c = Utf8Bytes.character(bytes, at); !isControl(c); c = Utf8Bytes.character(bytes, at)) {
            int length = Utf8Bytes.length(bytes[at]);
            surplusBytes += length - Character.charCount(c);
            at += length;
            at = bytes[at] < 0 ? at : nextCandidate(bytes, at);
        }
        return at;
    }

    /** Says where to cut a full chunk: after its last control character, or else between two characters. */
    int endOfWholeValues(byte[] chunk, int length) {
        int last = length - Utf8Bytes.MAX_LENGTH;
        for (int at = last; at >= 0; at--) {
            int c = Utf8Bytes.character(chunk, at);
            if (isControl(c) && c != Utf8Bytes.MALFORMED) {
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
