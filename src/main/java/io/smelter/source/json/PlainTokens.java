package io.smelter.source.json;

import io.smelter.source.input.DataFile;
import io.smelter.source.scan.ByteSearch;
import io.smelter.source.scan.Utf8Bytes;
import java.util.HexFormat;

/**
 * Finds the ends of the JSON tokens on which DuckDB and Jackson are known to agree. Each method gives the place after its
 * token, or {@link #NONE}. The bytes must go on to a line feed, with a word's room after it.
 */
final class PlainTokens {
    static final int NONE = -1;

    private static final long QUOTES = ByteSearch.eightOf('"');
    private static final long BACKSLASHES = ByteSearch.eightOf('\\');
    private static final long SPACES = ByteSearch.eightOf(' ');
    private static final int UNIT_ESCAPE = "\\u0000".length();

    private PlainTokens() {}

    static int spaces(byte[] bytes, int from) {
        int at = from;
        while (bytes[at] == ' ' || bytes[at] == '\t') {
            at++;
        }
        return at;
    }

    /** With its quotes. */
    static int string(byte[] bytes, int from) {
        int at = bytes[from] == '"' ? from + 1 : NONE;
        while (at != NONE) {
            long word = ByteSearch.at(bytes, at);
            long marks = ByteSearch.equal(word, QUOTES)
                    | ByteSearch.equal(word, BACKSLASHES)
                    | ByteSearch.below(word, SPACES)
                    | (word & ByteSearch.TOP_BITS);
            at += ByteSearch.firstMarked(marks);
            if (marks != 0) {
                if (bytes[at] == '"') {
                    return at + 1;
                }
                at = bytes[at] == '\\' ? escape(bytes, at) : wideCharacter(bytes, at);
            }
        }
        return NONE;
    }

    private static int wideCharacter(byte[] bytes, int at) {
        return bytes[at] < 0 && Utf8Bytes.character(bytes, at) != DataFile.UNDECODABLE
                ? at + Utf8Bytes.length(bytes[at])
                : NONE;
    }

    /** Jackson takes half a character, and DuckDB does not. */
    private static int escape(byte[] bytes, int at) {
        if ("\"\\/bfnrt".indexOf(bytes[at + 1]) >= 0) {
            return at + 2;
        }
        char unit = unit(bytes, at);
        if (Character.isHighSurrogate(unit)) {
            return Character.isLowSurrogate(unit(bytes, at + UNIT_ESCAPE)) ? at + 2 * UNIT_ESCAPE : NONE;
        }
        return unit == DataFile.UNDECODABLE || Character.isLowSurrogate(unit) ? NONE : at + UNIT_ESCAPE;
    }

    private static char unit(byte[] bytes, int at) {
        if (bytes[at] != '\\' || bytes[at + 1] != 'u') {
            return DataFile.UNDECODABLE;
        }
        int unit = 0;
        for (int i = at + 2; i < at + UNIT_ESCAPE; i++) {
            if (!HexFormat.isHexDigit(bytes[i])) {
                return DataFile.UNDECODABLE;
            }
            unit = unit << 4 | HexFormat.fromHexDigit(bytes[i]);
        }
        return (char) unit;
    }

    /** One or more. */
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
