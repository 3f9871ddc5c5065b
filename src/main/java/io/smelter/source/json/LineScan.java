package io.smelter.source.json;

import static io.smelter.source.json.PlainTokens.NONE;
import static io.smelter.source.json.PlainTokens.digits;
import static io.smelter.source.json.PlainTokens.spaces;
import static io.smelter.source.json.PlainTokens.string;
import static io.smelter.source.json.PlainTokens.word;

import com.fasterxml.jackson.core.JsonParser;
import io.smelter.source.TextShape;
import io.smelter.source.input.Limits;
import io.smelter.source.record.Field;
import io.smelter.source.scan.FileSplit;
import io.smelter.source.scan.PatternProfiler;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Proves of a slice, without building values, that DuckDB's reader will give exactly what Java's would: one flat object
 * on each line, and no number that it would change. It holds fractions as doubles, which give back any 15 digits.
 */
final class LineScan {
    private static final int MAX_LINE_BYTES = 1_000_000;
    private static final int MAX_KEY_BYTES = 1000;
    private static final int EXACT_DIGITS = 15;
    private static final int LONG_DIGITS = 18;
    /** With more zeros after the point, DuckDB writes an exponent. */
    private static final String TINY = "0.0000";

    /** What one key's values are. */
    static final class Key {
        final Set<Field.Kind> kinds = EnumSet.noneOf(Field.Kind.class);
        TextShape shape = TextShape.ANY;
        int wholeDigits;
        int scale;
        /** With its quotes, as it was first met. */
        private final byte[] spelling;

        private final PatternProfiler outlines = new PatternProfiler();
        private long lastRow = -1;
        /** Records nearly always have their keys in the order of the one above. */
        private @Nullable Key next;

        private Key(byte[] spelling) {
            this.spelling = spelling;
        }

        /** Many scans are held at once, so each lets go of its hash tables. */
        private void finish() {
            shape = outlines.shape(TextShape.ANY_LENGTH, false);
            outlines.giveUp();
        }
    }

    private final FileSplit slice;
    private final Predicate<String> isParsed;
    private final Map<String, Key> keys = new LinkedHashMap<>();
    private final Map<String, Key> bySpelling = new HashMap<>();
    private final Key beforeFirst = new Key(new byte[0]);
    private long rows;
    private boolean sawEmptyLine;

    LineScan(FileSplit slice, Predicate<String> isParsed) {
        this.slice = slice;
        this.isParsed = isParsed;
    }

    FileSplit slice() {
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
        int room = (int) Math.min(MAX_LINE_BYTES, slice.end() - slice.start() + 1);
        byte[] chunk = new byte[room + MAX_KEY_BYTES];
        try (InputStream bytes = slice.bytes()) {
            int length = bytes.readNBytes(chunk, 0, room);
            while (length == room) {
                int end = length;
                while (end > 0 && chunk[end - 1] != '\n') {
                    end--;
                }
                if (end == 0 || !arePlain(chunk, end)) {
                    return false;
                }
                int kept = length - end;
                System.arraycopy(chunk, end, chunk, 0, kept);
                length = kept + bytes.readNBytes(chunk, kept, room - kept);
            }
            if (length > 0 && chunk[length - 1] != '\n') {
                chunk[length++] = '\n';
            }
            // Empty lines are harmless only at the end of the file, where they shift no line number.
            return arePlain(chunk, length) && rows > 0 && (slice.isLast() || !sawEmptyLine);
        } catch (IOException e) {
            return false;
        } finally {
            keys.values().forEach(Key::finish);
        }
    }

    private boolean arePlain(byte[] lines, int end) throws IOException {
        int at = 0;
        while (at != NONE && at < end) {
            at = line(lines, at);
        }
        return at != NONE;
    }

    private int line(byte[] bytes, int from) throws IOException {
        int at = spaces(bytes, from);
        if (bytes[at] == '{' && !sawEmptyLine) {
            at = members(bytes, spaces(bytes, at + 1));
            if (at == NONE || bytes[at] != '}') {
                return NONE;
            }
            at = spaces(bytes, at + 1);
            rows++;
        } else {
            sawEmptyLine = true;
        }
        return word(bytes, at, bytes[at] == '\r' ? "\r\n" : "\n");
    }

    private int members(byte[] bytes, int from) throws IOException {
        if (bytes[from] == '}') {
            return from;
        }
        Key before = beforeFirst;
        for (int at = from; ; at = spaces(bytes, at + 1)) {
            Key key = before.next;
            if (key != null
                    && Arrays.equals(bytes, at, at + key.spelling.length, key.spelling, 0, key.spelling.length)) {
                at += key.spelling.length;
            } else {
                int end = string(bytes, at);
                if (end == NONE || end - at > MAX_KEY_BYTES || bySpelling.size() > Limits.COLUMNS) {
                    return NONE;
                }
                key = key(bytes, at, end);
                before.next = key;
                at = end;
            }
            at = spaces(bytes, at);
            at = key.lastRow != rows && bytes[at] == ':' ? value(bytes, spaces(bytes, at + 1), key) : NONE;
            if (at == NONE) {
                return NONE;
            }
            key.lastRow = rows;
            before = key;
            at = spaces(bytes, at);
            if (bytes[at] != ',') {
                return at;
            }
        }
    }

    private Key key(byte[] bytes, int start, int end) throws IOException {
        String spelling = new String(bytes, start, end - start, StandardCharsets.UTF_8);
        Key key = bySpelling.get(spelling);
        if (key == null) {
            try (JsonParser parser = Trees.PARSERS.createParser(spelling)) {
                String name = parser.nextTextValue();
                key = keys.computeIfAbsent(name, unmet -> new Key(Arrays.copyOfRange(bytes, start, end)));
                bySpelling.put(spelling, key);
                if (!isParsed.test(name)) {
                    key.outlines.giveUp();
                }
            }
        }
        return key;
    }

    private static int value(byte[] bytes, int start, Key key) {
        if (bytes[start] == 'n') {
            return word(bytes, start, "null");
        }
        Field.Kind kind =
                switch (bytes[start]) {
                    case '"' -> Field.Kind.TEXT;
                    case 't', 'f' -> Field.Kind.BOOLEAN;
                    default -> Field.Kind.NUMBER;
                };
        int end = kind == Field.Kind.TEXT
                ? string(bytes, start)
                : kind == Field.Kind.NUMBER
                        ? number(bytes, start, key)
                        : word(bytes, start, bytes[start] == 't' ? "true" : "false");
        if (end != NONE) {
            int quote = kind == Field.Kind.TEXT ? 1 : 0;
            key.kinds.add(kind);
            key.outlines.add(bytes, start + quote, end - quote);
        }
        return end;
    }

    private static int number(byte[] bytes, int from, Key key) {
        int start = bytes[from] == '-' ? from + 1 : from;
        boolean isBelowOne = bytes[start] == '0';
        int point = isBelowOne ? start + 1 : digits(bytes, start);
        if (point == NONE) {
            return NONE;
        }
        key.wholeDigits = Math.max(key.wholeDigits, point - start);
        if (bytes[point] != '.') {
            boolean isNegativeZero = start > from && isBelowOne;
            return point - start <= LONG_DIGITS && !isNegativeZero ? point : NONE;
        }
        int end = digits(bytes, point + 1);
        key.scale = Math.max(key.scale, end - point - 1);
        return end - start - 1 <= EXACT_DIGITS && !(isBelowOne && word(bytes, start, TINY) != NONE) ? end : NONE;
    }
}
