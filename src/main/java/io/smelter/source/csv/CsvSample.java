package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.source.layout.Line;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The first lines of a file, to try separators on. */
record CsvSample(String text, char quote) {
    private static final int MAX_CHARS = 1 << 20;
    /** Leaves room for empty lines, and for line breaks in quotes. */
    private static final int MAX_LINES = 10 * LayoutFinder.SAMPLE_LINES;

    static CsvSample of(DataFile file, FileOptions options) {

        try (Reader reader = file.open(options.encoding())) {
            StringBuilder text = new StringBuilder();
            char[] chunk = new char[8192];
            int lines = 0;
            for (int read; text.length() < MAX_CHARS && lines < MAX_LINES && (read = reader.read(chunk)) > 0; ) {
                for (int i = 0; i < read; i++) {

                    lines += chunk[i] == '\n' ? 1 : 0;
                }
                text.append(chunk, 0, read);
            }
            int lastLineEnd = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"));
            return new CsvSample(
                    reader.read() < 0 || lastLineEnd < 0 ? text.toString() : text.substring(0, lastLineEnd),
                    CsvLayout.quoteOf(options));
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    /** Gives the records that are not blank, as far as the quoting is valid with this separator. */
    List<Line> records(char delimiter) {
        List<Line> records = new ArrayList<>();
        Iterator<CsvRecord> all =
                CsvLayout.parser(delimiter, quote).ofCsvRecord(text).iterator();
        boolean hasQuotes = text.indexOf(quote) >= 0;
        try {
            while (records.size() < LayoutFinder.SAMPLE_LINES && all.hasNext()) {
                CsvRecord record = all.next();
                if (Fields.filledWidth(record.getFields()) > 0) {
                    long height = hasQuotes
                            ? (String.join(",", record.getFields()) + ",")
                                    .lines()
                                    .count()
                            : 1;
                    records.add(new Line(record.getStartingLineNumber(), height, record.getFields()));
                }
            }
            return records;
        } catch (CsvParseException e) {
            // The separator may be the wrong one. If it is the right one, reading the rows says what is broken.
            return records;
        }
    }
}
