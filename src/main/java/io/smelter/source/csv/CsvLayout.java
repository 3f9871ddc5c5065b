package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvReader;
import io.smelter.error.ErrorCode;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.TextShape;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.CandidateLayout;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.warehouse.Column;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * How one delimited file is laid out.
 *
 * @param spaced whether a space belongs to the separator, as in "id, name"
 */
public record CsvLayout(Layout table, Charset encoding, char delimiter, char quote, boolean spaced) {
    public static final char DEFAULT_QUOTE = '"';
    /** Turns quoting off, because no file may hold a NUL character. */
    static final char NO_QUOTE = '\0';

    private static final String DELIMITERS = ",;\t|";

    public static CsvLayout find(
            DataFile file, FileOptions options, List<String> expected, UnaryOperator<Layout> naming) {
        CsvSample sample = CsvSample.of(file, options);
        if (options.header() && sample.text().isBlank()) {
            throw file.failure(
                    1, ErrorCode.EMPTY_INPUT, "The file is empty: it has not even a header. Export it again.");
        }
        LayoutFinder finder = new LayoutFinder(file, options, expected);
        CandidateLayout reading = finder.choose(delimiters(file, options, expected)
                .chars()
                .mapToObj(
                        delimiter -> CandidateLayout.withoutHeader((char) delimiter, sample.records((char) delimiter)))
                .iterator());
        return new CsvLayout(
                naming.apply(finder.layout(reading)),
                options.encoding(),
                reading.delimiter(),
                sample.quote(),
                reading.isSpaced());
    }

    static char quoteOf(FileOptions options) {
        String stated = options.quote();
        return stated == null ? DEFAULT_QUOTE : stated.isEmpty() ? NO_QUOTE : stated.charAt(0);
    }

    static String delimiters(DataFile file, FileOptions options, List<String> expected) {
        // In a TSV file, only the columns' names can prove another separator.
        String ofTsv = options.header() && !expected.isEmpty() ? "\t,;|" : "\t";
        return Objects.requireNonNullElse(options.delimiter(), file.format() == Format.TSV ? ofTsv : DELIMITERS);
    }

    /** Configures FastCSV. The scanner in the {@code scan} package must follow the same quoting rules. */
    static CsvReader.CsvReaderBuilder parser(char delimiter, char quote) {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .quoteCharacter(quote)
                // Comments are off, but the builder still wants a character that is neither separator nor quote.
                .commentCharacter(Character.MIN_LOW_SURROGATE)
                .trimWhitespacesAroundQuotes(true)
                .allowExtraFields(true)
                .allowMissingFields(true);
    }

    public DataFile file() {
        return table.file();
    }

    /** Says whether the separator is not the comma, so that 1.234 may well mean 1234. */
    public boolean mayBeEuropean() {
        return delimiter != ',';
    }

    /** Gives the shape of each field, as far as it is known without a scan. */
    public List<TextShape> unknownShapes() {
        return Collections.nCopies(table.names().size(), TextShape.unknown(mayBeEuropean()));
    }

    /** Adds the shapes of this file's fields to those of the batch's columns. */
    public void mergeShapes(List<TextShape> ofFields, List<Column> columns, Map<String, TextShape> ofColumns) {
        for (Column column : columns) {
            int field = table.indexOf(column.name());
            if (field >= 0) {
                ofColumns.merge(column.name(), ofFields.get(field), TextShape::and);
            }
        }
    }
}
