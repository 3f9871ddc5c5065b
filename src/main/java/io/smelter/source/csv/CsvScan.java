package io.smelter.source.csv;

import static io.smelter.source.CharClasses.NOT_BLANK;
import static io.smelter.source.CharClasses.STRUCTURE;
import static io.smelter.source.DataFile.UNDECODABLE;

import io.smelter.source.CharClasses;
import io.smelter.source.DataFile;
import io.smelter.source.Limits;
import io.smelter.source.TextShape;
import io.smelter.source.layout.Fields;
import io.smelter.warehouse.Failure;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;

/**
 * One pass over a file's characters that builds no values. It refuses what no parser can read safely (a wrong encoding,
 * broken quoting), and proves whether the file is so plain that DuckDB's parser, which can drop or merge irregular
 * lines without a word, will give exactly one row for each line.
 */
final class CsvScan {
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final int CHUNK_CHARS = 1 << 16;
    /** DuckDB takes lines of two million bytes. */
    private static final int MAX_PLAIN_CHARS = 500_000;

    private enum Quoting {
        NONE,
        OPEN,
        CLOSED,
        /** Closed, with spaces after it. */
        PADDED
    }

    private final CsvLayout layout;
    private final byte[] classes;
    private final int[] seenInColumn;
    /** The column whose name, met as a value, gives away a repeated header; -1 if none can. */
    private final int telltaleColumn;

    private boolean plain;
    private long rows;
    private long line = 1;
    private long recordLine = 1;
    private boolean sawEmptyLine;
    private boolean sawLf;
    private boolean sawCrLf;
    private boolean afterCarriageReturn;
    private Quoting quoting = Quoting.NONE;
    private int field;
    private int fieldChars;
    /** Whether the field has more than the spaces that may stand before an opening quote. */
    private boolean fieldHasText;

    private int seenInField;
    private int seenInRecord;
    private int recordChars;

    private CsvScan(CsvLayout layout) {
        this.layout = layout;
        this.classes = CharClasses.withStructure("\"\r\n\0" + UNDECODABLE + BYTE_ORDER_MARK + layout.delimiter());
        this.seenInColumn = new int[layout.table().names().size()];
        this.telltaleColumn = IntStream.range(0, seenInColumn.length)
                .filter(this::isTelltale)
                .findFirst()
                .orElse(-1);
        this.plain = layout.encoding().equals(StandardCharsets.UTF_8)
                && layout.table().headerLine() <= 1
                && layout.table().maxFields() == layout.table().names().size()
                && !layout.spaced()
                && telltaleColumn >= 0
                && !DataFile.isPattern(layout.file().path().toString());
    }

    private boolean isTelltale(int column) {
        String name = layout.table().names().get(column);
        boolean unnamed = layout.table().headerLine() > 0 && name.equals(Fields.name("", column));
        return !unnamed && name.chars().allMatch(c -> classes[c] != STRUCTURE);
    }

    static CsvScan of(CsvLayout layout, Runnable heedCancel) {
        CsvScan scan = new CsvScan(layout);
        try (Reader text = layout.file().open(layout.encoding())) {
            char[] chunk = new char[CHUNK_CHARS];
            int kept = 0;
            for (int read; (read = text.read(chunk, kept, chunk.length - kept)) > 0; ) {
                heedCancel.run();
                int length = kept + read;
                int end = scan.endOfWholeValues(chunk, length);
                scan.scan(chunk, end);
                kept = length - end;
                System.arraycopy(chunk, end, chunk, 0, kept);
            }
            scan.scan(chunk, kept);
        } catch (IOException e) {
            throw layout.file().unreadable(e);
        }
        scan.end();
        return scan;
    }

    /** A value that the chunk's end cuts waits for the next chunk, unless it fills this one. */
    private int endOfWholeValues(char[] chunk, int length) {
        int end = length;
        while (end > 0 && classes[chunk[end - 1]] != STRUCTURE) {
            end--;
        }
        return end == 0 && length == chunk.length ? length : end;
    }

    private void scan(char[] chunk, int length) {
        int at = 0;
        while (at < length) {
            int start = at;
            int seen = 0;
            for (int characterClass; at < length && (characterClass = classes[chunk[at]]) != STRUCTURE; at++) {
                seen |= characterClass;
            }
            if (at > start) {
                if (field == telltaleColumn && recordLine > layout.table().headerLine()) {
                    plain &= !spellsTelltaleName(chunk, start, at);
                }
                text(chunk, start, at, seen | CharClasses.byPosition(chunk, start, at - start));
            }
            if (at < length) {
                structural(chunk, at++);
            }
        }
        if (recordChars + fieldChars > Limits.RECORD_CHARS) {
            throw failure(
                    recordLine,
                    quoting == Quoting.OPEN
                            ? "A quote opens here and is not closed within 8 million characters. Close it, or double it."
                            : "This row has more than 8 million characters, which is the limit.");
        }
    }

    private boolean spellsTelltaleName(char[] chunk, int start, int end) {
        int from = start;
        int to = end;
        while (from < to && (classes[chunk[from]] & NOT_BLANK) == 0) {
            from++;
        }
        while (from < to && (classes[chunk[to - 1]] & NOT_BLANK) == 0) {
            to--;
        }
        String name = layout.table().names().get(telltaleColumn);
        return to - from == name.length() && name.equalsIgnoreCase(new String(chunk, from, to - from));
    }

    private void text(char[] chunk, int start, int end, int seen) {
        settleCarriageReturn();
        boolean isPadding = isPadding(chunk, start, end);
        if (quoting == Quoting.CLOSED || quoting == Quoting.PADDED) {
            if (!isPadding) {
                throw textAfterQuote();
            }
            plain = false;
            quoting = Quoting.PADDED;
        }
        fieldHasText |= !isPadding;
        seenInField |= seen;
        fieldChars += end - start;
    }

    /** What FastCSV passes over beside a quote. */
    private static boolean isPadding(char[] chunk, int start, int end) {
        int at = start;
        while (at < end && chunk[at] <= ' ') {
            at++;
        }
        return at == end;
    }

    /** A structural character that is part of the value here. */
    private void literal(char[] chunk, int at) {
        // After a byte-order mark, DuckDB misses the header's first quote, and with it may lose every row.
        plain &= field > 0 || recordLine > layout.table().headerLine();
        text(chunk, at, at + 1, CharClasses.ofFragment(chunk[at]));
    }

    private void structural(char[] chunk, int at) {
        char c = chunk[at];
        if (c == '\n' && afterCarriageReturn) {
            afterCarriageReturn = false;
            sawCrLf = true;
            return;
        }
        settleCarriageReturn();
        boolean lineEnd = c == '\r' || c == '\n';
        if (DataFile.isNotText(c)) {
            throw layout.file().notText(c, line, layout.encoding());
        } else if (c == '"') {
            quote(chunk, at);
        } else if (quoting == Quoting.OPEN || c == BYTE_ORDER_MARK) {
            plain &= c == layout.delimiter();
            literal(chunk, at);
        } else if (lineEnd) {
            endRecord();
        } else {
            endField();
        }
        if (lineEnd) {
            line++;
            afterCarriageReturn = c == '\r';
            sawLf |= c == '\n';
        }
    }

    /** A carriage return that no line feed follows is an old Mac's line end. */
    private void settleCarriageReturn() {
        plain &= !afterCarriageReturn;
        afterCarriageReturn = false;
    }

    private void quote(char[] chunk, int at) {
        switch (quoting) {
            case OPEN -> quoting = Quoting.CLOSED;
            case CLOSED -> {
                quoting = Quoting.OPEN;
                literal(chunk, at);
            }
            case PADDED -> throw textAfterQuote();
            case NONE -> {
                plain &= fieldChars == 0;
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
        if (field < seenInColumn.length && recordLine > layout.table().headerLine()) {
            seenInColumn[field] |= seenInField;
        }
        seenInRecord |= seenInField;
        recordChars += fieldChars + 1;
        field++;
        fieldChars = 0;
        fieldHasText = false;
        seenInField = 0;
        quoting = Quoting.NONE;
    }

    private boolean isAtStartOfRecord() {
        return field == 0 && fieldChars == 0 && quoting == Quoting.NONE;
    }

    private void endRecord() {
        if (isAtStartOfRecord()) {
            sawEmptyLine = true;
            // In a file of one column, DuckDB takes an empty line for a null.
            plain &= seenInColumn.length > 1;
        } else {
            endField();
            // Empty lines are harmless only at the end, where they shift no line number.
            plain &= !sawEmptyLine
                    && field == seenInColumn.length
                    && (seenInRecord & NOT_BLANK) != 0
                    && recordChars < MAX_PLAIN_CHARS;
            rows += recordLine > layout.table().headerLine() ? 1 : 0;
        }
        field = 0;
        recordChars = 0;
        seenInRecord = 0;
        recordLine = line + 1;
    }

    private void end() {
        settleCarriageReturn();
        if (quoting == Quoting.OPEN) {
            throw failure(recordLine, "A quote opens in this row and is never closed. Close it, or double it.");
        }
        if (!isAtStartOfRecord()) {
            endRecord();
        }
        plain &= !(sawLf && sawCrLf) && rows > 0;
    }

    private Failure textAfterQuote() {
        return failure(
                line,
                "Text follows a closing quote, so the end of the field is unclear"
                        + (line == recordLine ? "" : " (its row starts on line " + recordLine + ")")
                        + ". Put the whole field in quotes and double those inside it, or set 'delimiter'.");
    }

    private Failure failure(long at, String sentence) {
        return layout.file().failure(at, sentence);
    }

    CsvLayout layout() {
        return layout;
    }

    boolean isPlain() {
        return plain;
    }

    /** Of a plain file. */
    long rows() {
        return rows;
    }

    TextShape shape(int column) {
        return CharClasses.shape(seenInColumn[column], layout.delimiter() != ',');
    }
}
