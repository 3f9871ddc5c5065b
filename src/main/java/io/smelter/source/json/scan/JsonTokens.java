package io.smelter.source.json.scan;

import io.smelter.source.scan.ByteSearch;
import io.smelter.source.scan.Utf8Bytes;
import java.util.HexFormat;

/**
 * Skips the JSON tokens on which DuckDB and Jackson are known to agree. Each method gives the position after its token,
 * or {@link #NONE}. The bytes must go on to a line feed, with eight more bytes after it.
 */
final class JsonTokens {
    static final int NONE = -1;

    private static final long QUOTES = ByteSearch.eightOf('"');
    private static final long BACKSLASHES = ByteSearch.eightOf('\\');
    private static final long SPACES = ByteSearch.eightOf(' ');
    private static final int UNIT_ESCAPE = "\\u0000".length();

    private JsonTokens() {}

    static int spaces(byte[] bytes, int from) {
        int at = from;
        while (bytes[at] == ' ' || bytes[at] == '\t') {
            at++;
        }
        return at;
    }

    /** Skips a string, with its quotes. */
    static int string(byte[] bytes, int from) {
        int at = bytes[from] == '"' ? from + 1 : NONE;
        while (at != NONE) {
            long word = ByteSearch.at(bytes, at);
            long matches = ByteSearch.equal(word, QUOTES)
                    | ByteSearch.equal(word, BACKSLASHES)
                    | ByteSearch.below(word, SPACES)
                    | (word & ByteSearch.TOP_BITS);
            at += ByteSearch.firstMatch(matches);
            if (matches != 0) {
                if (bytes[at] == '"') {
                    return at + 1;
                }
                at = bytes[at] == '\\' ? escape(bytes, at) : multiByteCharacter(bytes, at);
            }
        }
        return NONE;
    }

    private static int multiByteCharacter(byte[] bytes, int at) {
        return bytes[at] < 0 && Utf8Bytes.character(bytes, at) != Utf8Bytes.MALFORMED
                ? at + Utf8Bytes.length(bytes[at])
                : NONE;
    }

    /** Skips an escape. A lone surrogate is refused, because Jackson accepts one and DuckDB does not. */
    private static int escape(byte[] bytes, int at) {
        if ("\"\\/bfnrt".indexOf(bytes[at + 1]) >= 0) {
            return at + 2;
        }
        int first = codeUnit(bytes, at);
        if (first == NONE || !Character.isSurrogate((char) first)) {
            return first == NONE ? NONE : at + UNIT_ESCAPE;
        }
        int second = codeUnit(bytes, at + UNIT_ESCAPE);
        return second != NONE && Character.isSurrogatePair((char) first, (char) second) ? at + 2 * UNIT_ESCAPE : NONE;
    }

    private static int codeUnit(byte[] bytes, int at) {
        if (bytes[at] != '\\' || bytes[at + 1] != 'u') {
            return NONE;
        }
        int codeUnit = 0;
        for (int i = at + 2; i < at + UNIT_ESCAPE; i++) {
            if (!HexFormat.isHexDigit(bytes[i])) {
                return NONE;
            }
            codeUnit = codeUnit << 4 | HexFormat.fromHexDigit(bytes[i]);
        }
        return codeUnit;
    }

    /** Skips one or more digits. */
    static int digits(byte[] bytes, int from) {
        int at = from;
        while (bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at > from ? at : NONE;
    }

    static int word(byte[] bytes, int from, String word) {
        for (int i = 0; i < word.length(); i++) {
            if (bytes[from + i] != word.charAt(i)) {
                return NONE;
            }
        }
        return from + word.length();
    }
}
