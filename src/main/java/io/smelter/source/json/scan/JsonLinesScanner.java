package io.smelter.source.json.scan;

import static io.smelter.source.json.scan.JsonTokens.NONE;
import static io.smelter.source.json.scan.JsonTokens.digits;
import static io.smelter.source.json.scan.JsonTokens.spaces;
import static io.smelter.source.json.scan.JsonTokens.string;
import static io.smelter.source.json.scan.JsonTokens.word;

import com.fasterxml.jackson.core.JsonParser;
import io.smelter.source.TextShape;
import io.smelter.source.input.Limits;
import io.smelter.source.json.JsonTrees;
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
 * Proves, without building any value, that DuckDB will read a split of a JSON Lines file exactly as Jackson would.
 *
 * <ol>
 *   <li>The split is read in chunks of whole lines. Each line must be one flat object, with no key twice.
 *   <li>A key is first compared with the one that followed the previous key in the line before, which mostly matches.
 *   <li>A value must be a token from {@link JsonTokens}, or a number that DuckDB keeps exactly: an integer of up to 18
 *       digits, or a fraction of up to 15, which a double gives back.
 *   <li>Each value's kind, digits and pattern are noted on its {@link Key}.
 * </ol>
 *
 * <p>The scan stops at the first line that it cannot prove. It reports no error: the fallback reader does that.
 */
final class JsonLinesScanner {
    private static final int MAX_LINE_BYTES = 1_000_000;
    private static final int MAX_KEY_BYTES = 1000;
    private static final int EXACT_DIGITS = 15;
    private static final int LONG_DIGITS = 18;
    /** With more zeros after the point, DuckDB writes an exponent. */
    private static final String EXPONENT_THRESHOLD = "0.0000";

    /** What has been seen of one key's values. */
    static final class Key {
        final Set<Field.Kind> kinds = EnumSet.noneOf(Field.Kind.class);
        TextShape shape = TextShape.ANY;
        int wholeDigits;
        int scale;
        /** The key as it was first written, with its quotes. */
        private final byte[] written;

        private final PatternProfiler profiler = new PatternProfiler();
        private long lastRow = -1;
        /** The key that followed this one last time. Records nearly always keep their keys in one order. */
        private @Nullable Key next;

        private Key(byte[] written) {
            this.written = written;
        }

        /** Takes the shape and frees the profiler's hash table, because many scanners are held at once. */
        private void finish() {
            shape = profiler.shape(TextShape.ANY_LENGTH, false);
            profiler.giveUp();
        }
    }

    private final FileSplit split;
    private final Predicate<String> isParsed;
    private final Map<String, Key> keys = new LinkedHashMap<>();
    private final Map<String, Key> byWrittenName = new HashMap<>();
    private final Key beforeFirst = new Key(new byte[0]);
    private long rows;
    private boolean sawEmptyLine;

    JsonLinesScanner(FileSplit split, Predicate<String> isParsed) {
        this.split = split;
        this.isParsed = isParsed;
    }

    FileSplit split() {
        return split;
    }

    Map<String, Key> keys() {
        return keys;
    }

    long rows() {
        return rows;
    }

    /** Scans the split, and says whether every line is regular. */
    boolean isRegular() {
        int capacity = (int) Math.min(MAX_LINE_BYTES, split.end() - split.start() + 1);
        byte[] chunk = new byte[capacity + MAX_KEY_BYTES];
        try (InputStream bytes = split.bytes()) {
            int length = bytes.readNBytes(chunk, 0, capacity);
            while (length == capacity) {
                int end = length;
                while (end > 0 && chunk[end - 1] != '\n') {
                    end--;
                }
                if (end == 0 || !areRegular(chunk, end)) {
                    return false;
                }
                int kept = length - end;
                System.arraycopy(chunk, end, chunk, 0, kept);
                length = kept + bytes.readNBytes(chunk, kept, capacity - kept);
            }
            if (length > 0 && chunk[length - 1] != '\n') {
                chunk[length++] = '\n';
            }
            // Empty lines are harmless only at the end of the file, where they shift no line number.
            return areRegular(chunk, length) && rows > 0 && (split.isLast() || !sawEmptyLine);
        } catch (IOException e) {
            return false;
        } finally {
            keys.values().forEach(Key::finish);
        }
    }

    private boolean areRegular(byte[] lines, int end) throws IOException {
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
        Key previous = beforeFirst;
        for (int at = from; ; at = spaces(bytes, at + 1)) {
            Key key = previous.next;
            if (key != null && Arrays.equals(bytes, at, at + key.written.length, key.written, 0, key.written.length)) {
                at += key.written.length;
            } else {
                int end = string(bytes, at);
                if (end == NONE || end - at > MAX_KEY_BYTES || byWrittenName.size() > Limits.COLUMNS) {
                    return NONE;
                }
                key = key(bytes, at, end);
                previous.next = key;
                at = end;
            }
            at = spaces(bytes, at);
            at = key.lastRow != rows && bytes[at] == ':' ? value(bytes, spaces(bytes, at + 1), key) : NONE;
            if (at == NONE) {
                return NONE;
            }
            key.lastRow = rows;
            previous = key;
            at = spaces(bytes, at);
            if (bytes[at] != ',') {
                return at;
            }
        }
    }

    private Key key(byte[] bytes, int start, int end) throws IOException {
        String written = new String(bytes, start, end - start, StandardCharsets.UTF_8);
        Key key = byWrittenName.get(written);
        if (key == null) {
            try (JsonParser parser = JsonTrees.PARSERS.createParser(written)) {
                String name = parser.nextTextValue();
                key = keys.computeIfAbsent(name, newName -> new Key(Arrays.copyOfRange(bytes, start, end)));
                byWrittenName.put(written, key);
                if (!isParsed.test(name)) {
                    key.profiler.giveUp();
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
            key.profiler.add(bytes, start + quote, end - quote);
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
        return end - start - 1 <= EXACT_DIGITS && !(isBelowOne && word(bytes, start, EXPONENT_THRESHOLD) != NONE)
                ? end
                : NONE;
    }
}
