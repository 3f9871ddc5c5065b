package io.smelter.source.csv.scan;

import static io.smelter.source.csv.scan.ControlCharacters.BYTE_ORDER_MARK;

import io.smelter.source.csv.CsvLayout;
import io.smelter.source.input.Limits;
import io.smelter.source.scan.FileSplit;
import io.smelter.source.scan.PatternProfiler;
import io.smelter.source.scan.Utf8Bytes;
import io.smelter.source.store.FileListing;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * Proves, without building any value, that DuckDB will read a CSV file as exactly one row for each line. The proof is
 * needed because DuckDB's parser can drop or merge irregular lines without an error.
 *
 * <ol>
 *   <li>The file is read as UTF-8 in chunks, each cut after a control character (see {@link ControlCharacters}).
 *   <li>The text between two control characters goes to its column's {@link PatternProfiler}.
 *   <li>Each control character drives a state machine, {@link Quoting}, that follows FastCSV's rules.
 *   <li>The file is regular if each row is on one line, has the header's number of fields, has a value, has no spaces
 *       around its quotes, and is not a repeated header.
 * </ol>
 *
 * <p>An irregular file is still scanned to its end, for the profiles. The scan stops at broken quoting or bytes that are
 * not text, and then proves nothing. It reports no error: the fallback reader does that.
 */
final class CsvScanner {
    private static final int CHUNK_BYTES = 1 << 16;
    /** DuckDB takes lines of two million bytes. */
    private static final int MAX_ROW_CHARS = 500_000;

    private enum Quoting {
        NONE,
        OPEN,
        CLOSED,
        /** The quote is closed, and spaces have followed it. */
        PADDED
    }

    private final CsvLayout layout;
    private final ControlCharacters controls;
    private final char delimiter;
    private final long headerLine;
    private final PatternProfiler[] profilers;
    private final int[] longest;
    private final RepeatedHeaderCheck headerCheck;

    private boolean isRegular;
    private boolean isMalformed;
    private long rows;
    private long line;
    private long recordLine;

    private int emptyLinesAtEnd;
    private boolean sawLf;
    private boolean sawCrLf;
    private boolean afterCarriageReturn;
    private Quoting quoting = Quoting.NONE;
    private int field;
    private int fieldChars;
    /** Whether the field has more than the spaces that may stand before an opening quote. */
    private boolean fieldHasText;

    private boolean recordIsIrregular;
    private boolean recordHasValue;
    private int recordChars;

    private CsvScanner(CsvLayout layout, long start) {
        this.layout = layout;
        this.delimiter = layout.delimiter();
        this.headerLine = layout.table().headerLine();
        this.line = start == 0 ? 1 : headerLine + 1;
        this.recordLine = line;

        this.controls = new ControlCharacters(delimiter, layout.quote());
        this.profilers = new PatternProfiler[layout.table().names().size()];
        Arrays.setAll(profilers, column -> new PatternProfiler());
        this.longest = new int[profilers.length];
        this.headerCheck = headerCheck(layout);
        this.isRegular = mayBeRegular(layout);
    }

    static boolean mayBeRegular(CsvLayout layout) {
        return layout.encoding().equals(StandardCharsets.UTF_8)
                && layout.table().surroundings().isPlain()
                && layout.table().maxFields() == layout.table().names().size()
                && !layout.spaced()
                && layout.syntax().isScannable()
                && layout.syntax().hasDefaultQuote()
                && !headerCheck(layout).equals(RepeatedHeaderCheck.NONE)
                && !FileListing.isPattern(layout.file().path().toString());
    }

    private static RepeatedHeaderCheck headerCheck(CsvLayout layout) {
        return RepeatedHeaderCheck.of(layout.table(), new ControlCharacters(layout.delimiter(), layout.quote()));
    }

    static CsvScanResult ofWhole(CsvLayout layout, Runnable checkCancelled) {
        if (!layout.syntax().isScannable()) {
            return CsvScanResult.unknown(layout);
        }
        try (InputStream text = asUtf8(layout)) {
            boolean isUtf8 = layout.encoding().equals(StandardCharsets.UTF_8);
            return new CsvScanner(layout, 0).read(text, isUtf8, checkCancelled).result();
        } catch (IOException e) {
            throw layout.file().unreadable(e);
        }
    }

    private static InputStream asUtf8(CsvLayout layout) throws IOException {
        return layout.encoding().equals(StandardCharsets.UTF_8)
                ? Files.newInputStream(layout.file().path())
                : ReaderInputStream.builder()
                        .setReader(layout.file().open(layout.encoding()))
                        .setCharset(StandardCharsets.UTF_8)
                        .get();
    }

    /** Scans a split as if it started at a row, which holds if the splits before it are all regular. */
    static CsvScanResult ofSplit(CsvLayout layout, FileSplit split, Runnable checkCancelled) {
        try (InputStream text = split.bytes()) {
            CsvScanner scan = new CsvScanner(layout, split.start()).read(text, split.start() == 0, checkCancelled);
            scan.isRegular &= scan.line > scan.headerLine && (split.isLast() || scan.emptyLinesAtEnd == 0);
            return scan.result();
        } catch (IOException e) {
            throw layout.file().unreadable(e);
        }
    }

    private CsvScanner read(InputStream text, boolean mayHaveByteOrderMark, Runnable checkCancelled)
            throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES + 2 * Long.BYTES];
        int length = text.readNBytes(chunk, 0, CHUNK_BYTES);
        int start = mayHaveByteOrderMark && Utf8Bytes.character(chunk, 0) == BYTE_ORDER_MARK
                ? Utf8Bytes.length(chunk[0])
                : 0;
        for (; length == CHUNK_BYTES && !isMalformed; start = 0) {
            checkCancelled.run();
            int end = controls.endOfWholeValues(chunk, length);
            scan(chunk, start, end);

            int kept = length - end;
            System.arraycopy(chunk, end, chunk, 0, kept);
            length = kept + text.readNBytes(chunk, kept, CHUNK_BYTES - kept);
        }
        checkCancelled.run();
        scan(chunk, start, length);
        end();
        return this;
    }

    private void scan(byte[] chunk, int from, int end) {
        // A control character at the end stops the search, which then needs no bounds check.
        byte following = chunk[end];
        chunk[end] = '\0';
        for (int at = from; at < end; ) {
            at = scanToControl(chunk, at, end);
        }
        chunk[end] = following;
        isMalformed |= recordChars + fieldChars > Limits.RECORD_CHARS;
    }

    /** Consumes the text up to the next control character, and that character. Gives the position after it. */
    private int scanToControl(byte[] chunk, int start, int end) {
        int at = controls.next(chunk, start);
        if (at > start) {
            int chars = at - start - controls.surplusBytes();
            if (isInValue()) {
                recordIsIrregular |= field == headerCheck.column() && headerCheck.matches(chunk, start, at);
                profilers[field].add(chunk, start, at);
                if (chunk[at] == delimiter && startsBareField(chunk[start])) {
                    // This is the fast path, for an unquoted field that a separator ends.
                    recordHasValue = true;
                    longest[field] = Math.max(longest[field], chars);
                    recordChars += chars + 1;
                    field++;
                    return at + 1;
                }
            }
            text(chunk, start, at, chars);
        }
        if (at < end) {
            control(chunk, at);
            return at + Utf8Bytes.length(chunk[at]);
        }
        return at;
    }

    private boolean startsBareField(byte first) {
        return first > ' ' && first <= '~' && fieldChars == 0 && quoting == Quoting.NONE && !afterCarriageReturn;
    }

    private boolean isInValue() {
        return field < profilers.length && recordLine > headerLine;
    }

    private void text(byte[] chunk, int start, int end, int chars) {
        checkLoneCarriageReturn();
        boolean isPadding = isPadding(chunk, start, end);
        if (quoting == Quoting.CLOSED || quoting == Quoting.PADDED) {
            isMalformed |= !isPadding;
            recordIsIrregular = true;
            quoting = Quoting.PADDED;
        }
        fieldHasText |= !isPadding;
        for (int at = start; at < end && !recordHasValue; at += Utf8Bytes.length(chunk[at])) {
            recordHasValue = !Character.isWhitespace(Utf8Bytes.character(chunk, at));
        }
        fieldChars += chars;
    }

    /** Says whether the text is white space of the kind that FastCSV ignores beside a quote. */
    private static boolean isPadding(byte[] chunk, int start, int end) {
        int at = start;
        while (at < end && chunk[at] >= 0 && chunk[at] <= ' ') {
            at++;
        }
        return at == end;
    }

    /** Consumes a control character that is part of the value here. */
    private void literal(byte[] chunk, int at) {
        // After a byte-order mark, DuckDB misses the header's first quote, and with it may lose every row.
        isRegular &= field > 0 || recordLine > headerLine;
        if (isInValue()) {
            profilers[field].giveUp();
        }
        text(chunk, at, at + Utf8Bytes.length(chunk[at]), 1);
    }

    private void control(byte[] chunk, int at) {
        int c = Utf8Bytes.character(chunk, at);
        if (c == '\n' && afterCarriageReturn) {
            afterCarriageReturn = false;
            if (quoting == Quoting.OPEN) {
                fieldChars++;
            } else {
                sawCrLf = true;
            }
            return;
        }
        checkLoneCarriageReturn();
        boolean lineEnd = c == '\r' || c == '\n';
        if (c == '\0' || c == Utf8Bytes.MALFORMED) {
            isMalformed = true;
        } else if (c == layout.quote()) {
            quote(chunk, at);
        } else if (quoting == Quoting.OPEN || c == BYTE_ORDER_MARK) {
            recordIsIrregular |= c != delimiter;
            literal(chunk, at);
        } else if (lineEnd) {
            endRecord();
            sawLf |= c == '\n';

        } else {
            endField();
        }
        if (lineEnd) {
            line++;
            afterCarriageReturn = c == '\r';
        }
    }

    /** Notes a carriage return that no line feed follows: an old Mac's line end, which is irregular. */
    private void checkLoneCarriageReturn() {
        isRegular &= !afterCarriageReturn;
        afterCarriageReturn = false;
    }

    private void quote(byte[] chunk, int at) {
        // DuckDB skips a title's lines by rules of its own.
        isRegular &= recordLine >= headerLine;
        switch (quoting) {
            case OPEN -> quoting = Quoting.CLOSED;
            case CLOSED -> {
                quoting = Quoting.OPEN;
                literal(chunk, at);
            }
            case PADDED -> isMalformed = true;
            case NONE -> {
                recordIsIrregular |= fieldChars > 0;
                if (fieldHasText) {
                    // A quote inside an unquoted field is text, as in: 5" disk.
                    literal(chunk, at);
                } else {
                    quoting = Quoting.OPEN;
                }
            }
        }
    }

    private void endField() {
        if (isInValue()) {
            longest[field] = Math.max(longest[field], fieldChars);
        }
        recordChars += fieldChars + 1;
        field++;
        fieldChars = 0;
        fieldHasText = false;
        quoting = Quoting.NONE;
    }

    private boolean isAtStartOfRecord() {
        return field == 0 && fieldChars == 0 && quoting == Quoting.NONE;
    }

    private void endRecord() {
        boolean isEmpty = isAtStartOfRecord();
        endField();
        recordIsIrregular |= recordChars >= MAX_ROW_CHARS
                || (recordLine >= headerLine && (field != profilers.length || !recordHasValue));
        if (recordLine <= headerLine) {
            isRegular &= !recordIsIrregular;
        } else if (!recordIsIrregular) {
            rows++;
            isRegular &= emptyLinesAtEnd == 0;
        } else {
            // At the end, empty lines shift no line number. But in a file of one column, DuckDB takes them for nulls.
            isRegular &= isEmpty && profilers.length > 1;
        }
        emptyLinesAtEnd = isEmpty && recordLine > headerLine ? emptyLinesAtEnd + 1 : 0;
        recordIsIrregular = false;
        field = 0;
        recordChars = 0;
        recordHasValue = false;
        recordLine = line + 1;
    }

    private void end() {
        checkLoneCarriageReturn();
        isMalformed |= quoting == Quoting.OPEN;
        if (!isAtStartOfRecord()) {
            endRecord();
        }
    }

    private CsvScanResult result() {

        if (isMalformed) {
            return CsvScanResult.unknown(layout);
        }
        return new CsvScanResult(
                layout,
                isRegular,
                sawLf,
                sawCrLf,
                rows,
                IntStream.range(0, profilers.length)
                        .mapToObj(column -> profilers[column].shape(longest[column], layout.mayBeEuropean()))
                        .toList());
    }
}
