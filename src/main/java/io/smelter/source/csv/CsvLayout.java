package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvReader;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.source.layout.Reading;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * How one delimited file is laid out.
 *
 * @param spaced whether a space belongs to the separator, as in "id, name"
 */
record CsvLayout(Layout table, Charset encoding, char delimiter, char quote, boolean spaced) {
    static final char USUAL_QUOTE = '"';
    private static final String DELIMITERS = ",;\t|";

    static CsvLayout find(DataFile file, FileOptions source, List<String> expected, UnaryOperator<Layout> naming) {
        Sample sample = Sample.of(file, source);
        if (source.header() && sample.text().isBlank()) {
            throw file.failure(1, "The file is empty: it has not even a header. Export it again.");
        }
        LayoutFinder finder = new LayoutFinder(file, source, expected);
        Reading reading = finder.choose(delimiters(file, source, expected)
                .chars()
                .mapToObj(delimiter -> Reading.withoutHeader((char) delimiter, sample.records((char) delimiter)))
                .iterator());
        return new CsvLayout(
                naming.apply(finder.layout(reading)),
                source.encoding(),
                reading.delimiter(),
                sample.quote(),
                reading.isSpaced());
    }

    /** To turn quoting off, the quote is a character that no file may have. */
    static char quoteOf(FileOptions source) {
        String stated = source.quote();
        return stated == null ? USUAL_QUOTE : stated.isEmpty() ? DataFile.UNDECODABLE : stated.charAt(0);
    }

    static String delimiters(DataFile file, FileOptions source, List<String> expected) {
        // In a TSV file, only the columns' names can prove another separator.
        String ofTsv = source.header() && !expected.isEmpty() ? "\t,;|" : "\t";
        return Objects.requireNonNullElse(source.delimiter(), file.format() == Format.TSV ? ofTsv : DELIMITERS);
    }

    /** {@link CsvScan} follows the same quoting rules. */
    static CsvReader.CsvReaderBuilder parser(char delimiter, char quote) {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                .quoteCharacter(quote)
                // No line is a comment, but the builder refuses its default, #, as a separator.
                .commentCharacter('\0')
                .trimWhitespacesAroundQuotes(true)
                .allowExtraFields(true)
                .allowMissingFields(true);
    }

    DataFile file() {
        return table.file();
    }
}
