package io.smelter.source.csv;

import static io.smelter.source.csv.Marks.BYTE_ORDER_MARK;

import io.smelter.error.Failure;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.scan.FileSplit;
import io.smelter.source.scan.PatternProfiler;
import io.smelter.source.scan.Utf8Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * One pass over a file's text, as UTF-8, that builds no values. It refuses what no parser can read safely (a wrong encoding,
 * broken quoting), and proves whether the file is so plain that DuckDB's parser, which can drop or merge irregular
 * lines without a word, will give exactly one row for each line.
 */
final class CsvScan {
    private static final int CHUNK_BYTES = 1 << 16;
    /** DuckDB takes lines of two million bytes. */
    private static final int MAX_PLAIN_CHARS = 500_000;

    private static final String UNQUOTED = " If the file does not quote its fields, add quote: none to the source.";

    private enum Quoting {
        NONE,
        OPEN,
        CLOSED,
        /** Closed, with spaces after it. */
        PADDED
    }

    private final CsvLayout layout;
    private final Marks marks;
    private final char delimiter;
    private final long headerLine;
    private final PatternProfiler[] outlines;
    private final int[] longest;
    private final Telltale telltale;

    private boolean plain;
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

    private boolean recordIsOdd;
    private boolean recordHasValue;
    private int recordChars;

    private CsvScan(CsvLayout layout, long start) {
        this.layout = layout;
        this.delimiter = layout.delimiter();
        this.headerLine = layout.table().headerLine();
        this.line = start == 0 ? 1 : headerLine + 1;
        this.recordLine = line;

        this.marks = new Marks(delimiter, layout.quote());
        this.outlines = new PatternProfiler[layout.table().names().size()];
        Arrays.setAll(outlines, column -> new PatternProfiler());
        this.longest = new int[outlines.length];
        this.telltale = telltale(layout);
        this.plain = mayBePlain(layout);
    }

    static boolean mayBePlain(CsvLayout layout) {
        return layout.encoding().equals(StandardCharsets.UTF_8)
                && layout.table().firstLine() >= layout.table().headerLine()
                && layout.table().maxFields() == layout.table().names().size()
                && !layout.spaced()
                && layout.quote() == CsvLayout.USUAL_QUOTE
                && !telltale(layout).equals(Telltale.NONE)
                && !DataFile.isPattern(layout.file().path().toString());
    }

    private static Telltale telltale(CsvLayout layout) {
        return Telltale.of(layout.table(), new Marks(layout.delimiter(), layout.quote()));
    }

    static ScannedFile ofWhole(CsvLayout layout, Runnable heedCancel) {
        try (InputStream text = asUtf8(layout)) {
            boolean isRaw = layout.encoding().equals(StandardCharsets.UTF_8);
            return new CsvScan(layout, 0).read(text, isRaw, heedCancel).result();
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

    /** A slice knows neither its lines' numbers nor whether it starts in quotes, so its failures are not for users. */
    static ScannedFile ofSlice(CsvLayout layout, FileSplit slice, Runnable heedCancel) {
        try (InputStream text = slice.bytes()) {
            CsvScan scan = new CsvScan(layout, slice.start()).read(text, slice.start() == 0, heedCancel);
            scan.plain &= scan.line > scan.headerLine && (slice.isLast() || scan.emptyLinesAtEnd == 0);
            return scan.result();
        } catch (IOException e) {
            throw layout.file().unreadable(e);
        }
    }

    private CsvScan read(InputStream text, boolean mayHaveByteOrderMark, Runnable heedCancel) throws IOException {
        byte[] chunk = new byte[CHUNK_BYTES + 2 * Long.BYTES];
        int length = text.readNBytes(chunk, 0, CHUNK_BYTES);
        int start = mayHaveByteOrderMark && Utf8Bytes.character(chunk, 0) == BYTE_ORDER_MARK
                ? Utf8Bytes.length(chunk[0])
                : 0;
        for (; length == CHUNK_BYTES; start = 0) {
            heedCancel.run();
            int end = marks.endOfWholeValues(chunk, length);
            scan(chunk, start, end);

            int kept = length - end;
            System.arraycopy(chunk, end, chunk, 0, kept);
            length = kept + text.readNBytes(chunk, kept, CHUNK_BYTES - kept);
        }
        heedCancel.run();
        scan(chunk, start, length);
        end();
        return this;
    }

    private void scan(byte[] chunk, int from, int end) {
        // A mark at the end spares the search a test.
        byte following = chunk[end];
        chunk[end] = '\0';
        for (int at = from; at < end; ) {
            at = scanToMark(chunk, at, end);
        }
        chunk[end] = following;
        if (recordChars + fieldChars > Limits.RECORD_CHARS) {
            throw failure(
                    recordLine,
                    quoting == Quoting.OPEN
                            ? "A quote opens here and is not closed within 8 million characters. Close it, or double it."
                                    + UNQUOTED
                            : "This row has more than 8 million characters, which is the limit.");
        }
    }

    /** Takes in the text up to the next mark, and that mark. */
    private int scanToMark(byte[] chunk, int start, int end) {
        int at = marks.next(chunk, start);
        if (at > start) {
            int chars = at - start - marks.surplusBytes();
            if (isInValue()) {
                recordIsOdd |= field == telltale.column() && telltale.isSpeltBy(chunk, start, at);
                outlines[field].add(chunk, start, at);
                if (chunk[at] == delimiter && startsBareField(chunk[start])) {
                    // Most fields, the short way.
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
            structural(chunk, at);
            return at + Utf8Bytes.length(chunk[at]);
        }
        return at;
    }

    private boolean startsBareField(byte first) {
        return first > ' ' && first <= '~' && fieldChars == 0 && quoting == Quoting.NONE && !afterCarriageReturn;
    }

    private boolean isInValue() {
        return field < outlines.length && recordLine > headerLine;
    }

    private void text(byte[] chunk, int start, int end, int chars) {
        settleCarriageReturn();
        boolean isPadding = isPadding(chunk, start, end);
        if (quoting == Quoting.CLOSED || quoting == Quoting.PADDED) {
            if (!isPadding) {
                throw textAfterQuote();
            }
            recordIsOdd = true;
            quoting = Quoting.PADDED;
        }
        fieldHasText |= !isPadding;
        for (int at = start; at < end && !recordHasValue; at += Utf8Bytes.length(chunk[at])) {
            recordHasValue = !Character.isWhitespace(Utf8Bytes.character(chunk, at));
        }
        fieldChars += chars;
    }

    /** What FastCSV passes over beside a quote. */
    private static boolean isPadding(byte[] chunk, int start, int end) {
        int at = start;
        while (at < end && chunk[at] >= 0 && chunk[at] <= ' ') {
            at++;
        }
        return at == end;
    }

    /** A mark that is part of the value here. */
    private void literal(byte[] chunk, int at) {
        // After a byte-order mark, DuckDB misses the header's first quote, and with it may lose every row.
        plain &= field > 0 || recordLine > headerLine;
        if (isInValue()) {
            outlines[field].giveUp();
        }
        text(chunk, at, at + Utf8Bytes.length(chunk[at]), 1);
    }

    private void structural(byte[] chunk, int at) {
        char c = (char) Utf8Bytes.character(chunk, at);
        if (c == '\n' && afterCarriageReturn) {
            afterCarriageReturn = false;
            if (quoting == Quoting.OPEN) {
                fieldChars++;
            } else {
                sawCrLf = true;
            }
            return;
        }
        settleCarriageReturn();
        boolean lineEnd = c == '\r' || c == '\n';
        if (DataFile.isNotText(c)) {
            throw layout.file().notText(c, line, layout.encoding());
        } else if (c == layout.quote()) {
            quote(chunk, at);
        } else if (quoting == Quoting.OPEN || c == BYTE_ORDER_MARK) {
            recordIsOdd |= c != delimiter;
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

    /** A carriage return that no line feed follows is an old Mac's line end. */
    private void settleCarriageReturn() {
        plain &= !afterCarriageReturn;
        afterCarriageReturn = false;
    }

    private void quote(byte[] chunk, int at) {
        // DuckDB skips a title's lines by rules of its own.
        plain &= recordLine >= headerLine;
        switch (quoting) {
            case OPEN -> quoting = Quoting.CLOSED;
            case CLOSED -> {
                quoting = Quoting.OPEN;
                literal(chunk, at);
            }
            case PADDED -> throw textAfterQuote();
            case NONE -> {
                recordIsOdd |= fieldChars > 0;
                if (fieldHasText) {
                    // As in 5" disk.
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
        recordIsOdd |= recordChars >= MAX_PLAIN_CHARS
                || (recordLine >= headerLine && (field != outlines.length || !recordHasValue));
        if (recordLine <= headerLine) {
            plain &= !recordIsOdd;
        } else if (!recordIsOdd) {
            rows++;
            plain &= emptyLinesAtEnd == 0;
        } else {
            // At the end, empty lines shift no line number. But in a file of one column, DuckDB takes them for nulls.
            plain &= isEmpty && outlines.length > 1;
        }
        emptyLinesAtEnd = isEmpty && recordLine > headerLine ? emptyLinesAtEnd + 1 : 0;
        recordIsOdd = false;
        field = 0;
        recordChars = 0;
        recordHasValue = false;
        recordLine = line + 1;
    }

    private void end() {
        settleCarriageReturn();
        if (quoting == Quoting.OPEN) {
            throw failure(
                    recordLine, "A quote opens in this row and is never closed. Close it, or double it." + UNQUOTED);
        }
        if (!isAtStartOfRecord()) {
            endRecord();
        }
    }

    private Failure textAfterQuote() {
        return failure(
                line,
                "Text follows a closing quote, so the end of the field is unclear"
                        + (line == recordLine ? "" : " (its row starts on line " + recordLine + ")")
                        + ". Put the whole field in quotes and double those inside it, or set 'delimiter'." + UNQUOTED);
    }

    private Failure failure(long at, String sentence) {
        return layout.file().failure(at, sentence);
    }

    private ScannedFile result() {

        return new ScannedFile(
                layout,
                plain,
                sawLf,
                sawCrLf,
                rows,
                IntStream.range(0, outlines.length)
                        .mapToObj(column -> outlines[column].shape(longest[column], delimiter != ','))
                        .toList());
    }
}
