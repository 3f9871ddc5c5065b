package io.smelter.source.fixed;

import io.smelter.project.FixedField;
import io.smelter.source.TextShape;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Fields;
import io.smelter.source.scan.PatternProfiler;
import io.smelter.source.scan.Utf8Bytes;
import io.smelter.source.store.FileListing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Proves, without building any value, that DuckDB cuts a fixed-width file into the same rows as {@link FixedRows} does, and that
 * none is a reject. It also collects each field's {@link TextShape}.
 *
 * <p>A regular file is UTF-8 with one kind of line end, and has at most a header above its rows. All its rows are equally
 * long, and have no control character and no white space but the plain space. None is blank, or could be a header or a count.
 */
final class FixedScanner {
    private static final int CHUNK_BYTES = 1 << 18;

    /** What the scan has found in a regular file. The shapes are in the order of its fields. */
    record Result(FixedLayout layout, boolean hasCrLf, long rows, List<TextShape> shapes) {}

    private final FixedLayout layout;
    private final FixedField[] fields;
    private final String firstName;
    private final PatternProfiler[] profilers;
    private final int[] longest;

    /** Where each character of the current line starts, if the line is not ASCII. */
    private final int[] offsets;

    private long lines;
    private long crLfs;
    private long lfs;

    private FixedScanner(FixedLayout layout) {
        this.layout = layout;
        this.fields = layout.fields().toArray(FixedField[]::new);
        this.firstName = fields[0].name();
        this.profilers = new PatternProfiler[fields.length];
        Arrays.setAll(profilers, field -> new PatternProfiler());
        this.longest = new int[fields.length];
        this.offsets = new int[layout.lineChars() + 1];
    }

    /** Gives nothing unless the file is regular. */
    static Optional<Result> scan(FixedLayout layout, Charset encoding, Runnable checkCancelled) {
        DataFile file = layout.table().file();
        if (layout.lineChars() == 0
                || layout.lineBytes() > layout.lineChars()
                || layout.table().headerLine() > 1
                || !layout.table().surroundings().isPlain()
                || !file.encoding(encoding).equals(StandardCharsets.UTF_8)
                || FileListing.isPattern(file.path().toString())) {
            return Optional.empty();
        }
        try (InputStream bytes = Files.newInputStream(file.path())) {
            return new FixedScanner(layout).read(bytes, checkCancelled);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private Optional<Result> read(InputStream bytes, Runnable checkCancelled) throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES + 2 * Long.BYTES];
        int length = bytes.readNBytes(chunk, 0, CHUNK_BYTES);
        int start = Utf8Bytes.character(chunk, 0) == '\uFEFF' ? Utf8Bytes.length(chunk[0]) : 0;
        while (start < length) {
            checkCancelled.run();
            int end = length;
            while (length == CHUNK_BYTES && end > start && chunk[end - 1] != '\n') {
                end--;
            }
            if (end == start || !scanLines(chunk, start, end)) {
                return Optional.empty();
            }
            int kept = length - end;
            System.arraycopy(chunk, end, chunk, 0, kept);
            length = kept + bytes.readNBytes(chunk, kept, CHUNK_BYTES - kept);
            start = 0;
        }
        List<TextShape> shapes = IntStream.range(0, fields.length)
                .mapToObj(i -> profilers[i].shape(longest[i], true))
                .toList();
        return crLfs > 0 && lfs > 0
                ? Optional.empty()
                : Optional.of(
                        new Result(layout, crLfs > 0, lines - layout.table().headerLine(), shapes));
    }

    private boolean scanLines(byte[] chunk, int from, int end) {
        for (int start = from; start < end; ) {
            int at = start;
            boolean isAscii = true;
            for (; at < end && (chunk[at] >= ' ' || chunk[at] < 0); at++) {
                isAscii &= chunk[at] > 0;
            }
            if (++lines > layout.table().headerLine() && !scanRow(chunk, start, at, isAscii)) {
                return false;
            }
            if (at + 1 < end && chunk[at] == '\r' && chunk[at + 1] == '\n') {
                crLfs++;
                at++;
            } else if (at < end && chunk[at] == '\n') {
                lfs++;
            } else if (at < end) {
                return false;
            }
            start = at + 1;
        }
        return true;
    }

    private boolean scanRow(byte[] chunk, int start, int end, boolean isAscii) {
        if (!(isAscii ? end - start == layout.lineChars() : findOffsets(chunk, start, end)) || chunk[start] == '(') {
            return false;
        }
        boolean hasValue = false;
        for (int i = 0; i < fields.length; i++) {
            int from = isAscii ? start + fields[i].start() : offsets[fields[i].start()];
            int to = isAscii ? start + fields[i].end() : offsets[fields[i].end()];
            while (from < to && chunk[from] == ' ') {
                from++;
            }
            while (from < to && chunk[to - 1] == ' ') {
                to--;
            }
            if (i == 0 && mayBeFirstName(chunk, from, to)) {
                return false;
            }
            if (from < to) {
                hasValue = true;
                profilers[i].add(chunk, from, to);
                // No text has fewer bytes than UTF-16 units, so the bound holds.
                longest[i] = Math.max(longest[i], to - from);
            }
        }
        return hasValue;
    }

    /** Says whether the line has the common length, and only characters that both readers take alike. */
    private boolean findOffsets(byte[] chunk, int start, int end) {
        int chars = 0;
        int at = start;
        for (; at < end && chars < layout.lineChars(); at += Utf8Bytes.length(chunk[at])) {
            int c = Utf8Bytes.character(chunk, at);
            if (c == Utf8Bytes.MALFORMED || c == '\uFEFF' || (c != ' ' && Character.isWhitespace(c))) {
                return false;
            }
            offsets[chars++] = at;
        }
        offsets[chars] = at;
        return at == end && chars == layout.lineChars();
    }

    private boolean mayBeFirstName(byte[] chunk, int from, int to) {
        boolean startsWithDigit = from < to && chunk[from] >= '0' && chunk[from] <= '9';
        return (!startsWithDigit || Character.isDigit(firstName.charAt(0)))
                && Fields.name(new String(chunk, from, to - from, StandardCharsets.UTF_8), 0)
                        .equalsIgnoreCase(firstName);
    }
}
