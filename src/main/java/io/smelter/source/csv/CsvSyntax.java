package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldModifier;
import de.siegmar.fastcsv.reader.FieldModifiers;
import io.smelter.project.FileOptions;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Line;
import java.io.Reader;
import java.io.StringReader;
import java.util.Iterator;
import org.apache.commons.io.input.SequenceReader;

/**
 * The characters that give a delimited file its structure.
 *
 * @param quote {@link #NONE} turns quoting off
 * @param escape {@link #NONE} if quotes are only doubled
 */
public record CsvSyntax(String delimiter, char quote, char escape) {
    /** Stands for no character, because no file may hold a NUL. */
    static final char NONE = '\0';

    private static final char DEFAULT_QUOTE = '"';

    static CsvSyntax of(String delimiter, FileOptions options) {
        String stated = options.quote();
        char quote = stated == null ? DEFAULT_QUOTE : stated.isEmpty() ? NONE : stated.charAt(0);
        char escape = options.escape() == null ? NONE : options.escape().charAt(0);
        return new CsvSyntax(delimiter, quote, escape == quote ? NONE : escape);
    }

    /** Says whether the scanner in the {@code scan} package can follow this syntax. */
    public boolean isScannable() {
        return delimiter.length() == 1 && escape == NONE;
    }

    public boolean hasDefaultQuote() {
        return quote == DEFAULT_QUOTE;
    }

    /**
     * Splits text into records with FastCSV, whose quoting rules the scanner must follow too.
     *
     * @param appended more text, which no escape at the end of the file can reach
     * @param spaced whether a space belongs to the separator
     */
    Iterator<Line> records(Reader text, String appended, boolean spaced) {
        Escapes escapes = new Escapes(this);
        CsvRecordHandler handler = CsvRecordHandler.builder()
                .maxFieldSize(Limits.RECORD_CHARS)
                .maxRecordSize(Limits.RECORD_CHARS)
                .fieldModifier(spaced ? new SpaceAfterSeparator() : FieldModifiers.NOP)
                .build();
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .quoteCharacter(quote)
                // Comments are off, but the builder still wants a character that is neither separator nor quote.
                .commentCharacter(Character.MIN_LOW_SURROGATE)
                .trimWhitespacesAroundQuotes(true)
                .allowExtraFields(true)
                .allowMissingFields(true)
                .build(
                        handler,
                        new SequenceReader(escape == NONE ? text : escapes.hidden(text), new StringReader(appended)))
                .stream()
                .map(record -> new Line(record.getStartingLineNumber(), 1, record.getFields()))
                .map(line -> escape == NONE ? line : escapes.restored(line))
                .iterator();
    }

    private static final class SpaceAfterSeparator implements FieldModifier {
        @Override
        public String modify(long line, int index, boolean quoted, String field) {
            return !quoted && index > 0 && field.startsWith(" ") ? field.substring(1) : field;
        }
    }
}
