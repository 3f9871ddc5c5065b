package io.smelter.source.csv;

import static io.smelter.sql.Names.quote;

import io.smelter.source.TextShape;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/**
 * One pass over a file's characters that builds no values. It refuses what no parser can read safely (a wrong encoding,
 * broken quoting), and proves whether the file is so plain that DuckDB's parser, which can drop or merge irregular
 * lines without a word, will give exactly one row for each line.
 */
final class CsvScan {
    static final char UNDECODABLE = '\uFFFF';

    private static final int MAX_RECORD_CHARS = 8_000_000;
    /** DuckDB takes lines of two million bytes. */
    private static final int MAX_PLAIN_CHARS = 500_000;

    private static final int MAX_ISO_LENGTH = "2026-01-31T14:30:00.123456".length();

    private static final int CONTENT = 1;
    private static final int NOT_DIGITS = 2;
    private static final int NOT_NUMBER = 4;
    private static final int NOT_ISO = 8;
    private static final int STRUCTURE = 16;
    private static final int ANY_CHARACTER = CONTENT | NOT_DIGITS | NOT_NUMBER | NOT_ISO;

    private enum Quoting {
        NONE,
        OPEN,
        CLOSED
    }

    private final CsvLayout layout;
    private final byte[] classes = new byte[Character.MAX_VALUE + 1];
    private final int[] seenInColumn;
    private final int headerChars;

    private boolean plain;
    private long rows;
    private long line = 1;
    private long recordLine = 1;
    private long emptyLines;
    private int lineEndsSeen;
    private boolean afterCarriageReturn;
    private Quoting quoting = Quoting.NONE;
    private int field;
    private int fieldChars;
    private int seenInField;
    private int seenInRecord;
    private int recordChars;
    private int recordHash;
    private int headerHash;

    private CsvScan(CsvLayout layout) {
        this.layout = layout;
        this.seenInColumn = new int[layout.names().size()];
        this.headerChars = layout.names().stream().mapToInt(String::length).sum();
        this.plain = layout.encoding().equals(StandardCharsets.UTF_8)
                && layout.headerLine() <= 1
                && layout.names().size() > 1
                && layout.maxFields() == layout.names().size()
                && !DataFile.isPattern(layout.file().path().toString());
        Arrays.fill(classes, (byte) ANY_CHARACTER);
        classify("0123456789-", CONTENT);
        classify(".", CONTENT | NOT_DIGITS);
        classify(":+TZ", CONTENT | NOT_DIGITS | NOT_NUMBER);
        classify(" \t", NOT_DIGITS | NOT_NUMBER);
        classify("\"\r\n\0" + UNDECODABLE + layout.delimiter(), STRUCTURE);
    }

    private void classify(String characters, int characterClass) {
        characters.chars().forEach(c -> classes[c] = (byte) characterClass);
    }

    static boolean isNotText(char c) {
        return c == UNDECODABLE || c == '\0';
    }

    static CsvScan of(CsvLayout layout, Runnable heedCancel) {
        CsvScan scan = new CsvScan(layout);
        try (Reader text = layout.file().open(layout.encoding())) {
            char[] chunk = new char[1 << 16];
            for (int read; (read = text.read(chunk)) > 0; ) {
                heedCancel.run();
                scan.scan(chunk, read);
            }
        } catch (IOException e) {
            throw layout.file().unreadable(e);
        }
        scan.end();
        return scan;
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
                ordinary(chunk, start, at - start, seen);
            }
            if (at < length) {
                structural(chunk, at++);
            }
        }
        if (recordChars + fieldChars > MAX_RECORD_CHARS) {
            throw layout.file()
                    .failure(
                            recordLine,
                            quoting == Quoting.OPEN
                                    ? "A quote opens here and is not closed within 8 million characters. Close it, or double it."
                                    : "This row has more than 8 million characters, which is the limit.");
        }
    }

    private void ordinary(char[] chunk, int start, int length, int seen) {
        settleCarriageReturn();
        if (quoting == Quoting.CLOSED) {
            throw layout.file()
                    .failure(
                            line,
                            "Text follows a closing quote, so the end of the field is unclear"
                                    + (line == recordLine ? "" : " (its row starts on line " + recordLine + ")")
                                    + ". Double the quotes inside a quoted field, or set 'delimiter'.");
        }
        int dash = 4 - fieldChars;
        boolean noDash = dash >= 0 && dash < length && chunk[start + dash] != '-';
        seenInField |= noDash ? seen | NOT_ISO : seen;
        if (fieldChars == 0) {
            recordHash = 31 * recordHash + (chunk[start] | 0x20);
        }
        fieldChars += length;
    }

    private void structural(char[] chunk, int at) {
        char c = chunk[at];
        if (c == '\n' && afterCarriageReturn) {
            afterCarriageReturn = false;
            lineEndsSeen |= 1;
            return;
        }
        settleCarriageReturn();
        boolean lineEnd = c == '\r' || c == '\n';
        if (isNotText(c)) {
            throw layout.file().notInEncoding(line, layout.encoding());
        } else if (c == '"') {
            quote(chunk, at);
        } else if (quoting == Quoting.OPEN) {
            plain &= !lineEnd;
            ordinary(chunk, at, 1, ANY_CHARACTER);
        } else if (lineEnd) {
            endRecord();
        } else {
            endField();
        }
        if (lineEnd) {
            line++;
            afterCarriageReturn = c == '\r';
            lineEndsSeen |= c == '\n' ? 2 : 0;
        }
    }

    private void settleCarriageReturn() {
        plain &= !afterCarriageReturn;
        afterCarriageReturn = false;
    }

    private void quote(char[] chunk, int at) {
        if (quoting == Quoting.OPEN) {
            quoting = Quoting.CLOSED;
        } else if (quoting == Quoting.CLOSED) {
            quoting = Quoting.OPEN;
            ordinary(chunk, at, 1, ANY_CHARACTER);
        } else if (fieldChars == 0) {
            quoting = Quoting.OPEN;
        } else {
            // As in 5" disk: part of the value.
            plain = false;
            ordinary(chunk, at, 1, ANY_CHARACTER);
        }
    }

    private void endField() {
        if (field < seenInColumn.length && recordLine > layout.headerLine() && fieldChars > 0) {
            seenInColumn[field] |= fieldChars < 5 || fieldChars > MAX_ISO_LENGTH ? seenInField | NOT_ISO : seenInField;
        }
        seenInRecord |= seenInField;
        recordChars += fieldChars;
        field++;
        fieldChars = 0;
        seenInField = 0;
        quoting = Quoting.NONE;
    }

    private void endRecord() {
        boolean emptyLine = field == 0 && fieldChars == 0 && quoting == Quoting.NONE;
        endField();
        if (emptyLine) {
            emptyLines++;
        } else {
            // Empty lines are harmless only at the end, where they shift no line number.
            plain &= emptyLines == 0
                    && field == seenInColumn.length
                    && (seenInRecord & CONTENT) != 0
                    && recordChars < MAX_PLAIN_CHARS;
            if (recordLine > layout.headerLine()) {
                rows++;
                // It may repeat the header: a closer look tells.
                plain &= recordHash != headerHash || recordChars != headerChars;
            } else {
                headerHash = recordHash;
            }
        }
        field = 0;
        recordChars = 0;
        recordHash = 0;
        seenInRecord = 0;
        recordLine = line + 1;
    }

    private void end() {
        settleCarriageReturn();
        if (quoting == Quoting.OPEN) {
            throw layout.file()
                    .failure(recordLine, "A quote opens in this row and is never closed. Close it, or double it.");
        }
        endRecord();
        plain &= lineEndsSeen != 3 && rows > 0;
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
        Set<TextShape.Trait> traits = EnumSet.noneOf(TextShape.Trait.class);
        int seen = plain ? seenInColumn[column] : ANY_CHARACTER;
        Map.of(
                        TextShape.Trait.DIGITS,
                        NOT_DIGITS,
                        TextShape.Trait.PLAIN_NUMBER,
                        NOT_NUMBER,
                        TextShape.Trait.ISO_DATE,
                        NOT_ISO)
                .forEach((trait, against) -> {
                    if ((seen & against) == 0) {
                        traits.add(trait);
                    }
                });
        if (layout.delimiter() != ',') {
            traits.add(TextShape.Trait.MAY_BE_EUROPEAN);
        }
        return new TextShape(traits);
    }
}
