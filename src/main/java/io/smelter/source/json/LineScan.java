package io.smelter.source.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.source.Limits;
import io.smelter.source.Outlines;
import io.smelter.source.Slice;
import io.smelter.source.record.Field;
import java.io.IOException;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Proves of a slice, without building values, that DuckDB's reader will give exactly what Java's would: one flat object
 * on each line, and no number that it would change. It holds fractions as doubles, which give back any 15 digits.
 */
final class LineScan {
    private static final int EXACT_DIGITS = 15;
    private static final int LONG_DIGITS = 18;

    /** With more zeros after the point, DuckDB writes an exponent. */
    private static final String TINY = "0.0000";

    /** What one key's values are. */
    static final class Key {
        final Set<Field.Kind> kinds = EnumSet.noneOf(Field.Kind.class);
        final Outlines outlines = new Outlines();
        int wholeDigits;
        int scale;

        private final boolean isParsed;
        private long lastRow = -1;

        private Key(boolean isParsed) {
            this.isParsed = isParsed;
        }
    }

    private final Slice slice;
    private final Predicate<String> isParsed;
    private final Map<String, Key> keys = new LinkedHashMap<>();
    private long rows;

    LineScan(Slice slice, Predicate<String> isParsed) {
        this.slice = slice;
        this.isParsed = isParsed;
    }

    Slice slice() {
        return slice;
    }

    Map<String, Key> keys() {
        return keys;
    }

    long rows() {
        return rows;
    }

    /** Whatever is wrong with a slice, Java's reader will say. */
    boolean isPlain() {
        try (PlainBytes bytes = new PlainBytes(slice.bytes());
                JsonParser parser = Trees.PARSERS.createParser(bytes)) {
            for (JsonToken token; (token = parser.nextToken()) != null; rows++) {
                if (token != JsonToken.START_OBJECT
                        || parser.currentTokenLocation().getLineNr() != rows + 1
                        || !isFlat(parser)
                        || parser.currentLocation().getLineNr() != rows + 1) {
                    return false;
                }
            }
            // Empty lines are harmless only at the end of the file, where they shift no line number.
            return rows > 0 && bytes.arePlain() && (slice.isLast() || bytes.lines() == rows);
        } catch (IOException e) {
            return false;
        }
    }

    private boolean isFlat(JsonParser parser) throws IOException {
        for (String name; (name = parser.nextFieldName()) != null; ) {
            Key key = keys.get(name);
            if (key == null) {
                key = new Key(isParsed.test(name));
                keys.put(name, key);
            }
            if (key.lastRow == rows || keys.size() > Limits.COLUMNS || !isPlainValue(parser, key)) {
                return false;
            }
            key.lastRow = rows;
        }
        return true;
    }

    private static boolean isPlainValue(JsonParser parser, Key key) throws IOException {
        JsonToken token = parser.nextToken();
        if (token.isStructStart()) {
            return false;
        }
        if (token == JsonToken.VALUE_NULL) {
            return true;
        }
        key.kinds.add(token.isNumeric() ? Field.Kind.NUMBER : token.isBoolean() ? Field.Kind.BOOLEAN : Field.Kind.TEXT);
        if (!key.isParsed && !token.isNumeric()) {
            return true;
        }
        char[] text = parser.getTextCharacters();
        int start = parser.getTextOffset();
        int end = start + parser.getTextLength();
        key.outlines.add(text, start, end);
        return !token.isNumeric() || isPlainNumber(text, start, end, key);
    }

    private static boolean isPlainNumber(char[] text, int offset, int end, Key key) {
        int start = text[offset] == '-' ? offset + 1 : offset;
        int point = end;
        for (int i = start; i < end; i++) {
            if (text[i] == '.') {
                point = i;
            } else if (text[i] > '9') {
                return false;
            }
        }
        key.wholeDigits = Math.max(key.wholeDigits, point - start);
        key.scale = Math.max(key.scale, end - point - 1);
        if (point == end) {
            boolean isNegativeZero = start > offset && text[start] == '0';
            return end - start <= LONG_DIGITS && !isNegativeZero;
        }
        return end - start - 1 <= EXACT_DIGITS
                && !(text[start] == '0' && new String(text, start, end - start).startsWith(TINY));
    }
}
