package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.smelter.project.FileOptions;
import io.smelter.source.input.BinaryContent;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.source.layout.Line;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The first lines of a file, to try separators on. */
record CsvSample(String text, FileOptions options) {
    private static final int MAX_CHARS = 1 << 20;
    /** Leaves room for empty lines, and for line breaks in quotes. */
    private static final int MAX_LINES = 10 * LayoutFinder.SAMPLE_LINES;

    static CsvSample of(DataFile file, FileOptions options) {

        BinaryContent.refuse(file);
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
                    reader.read() < 0 || lastLineEnd < 0 ? text.toString() : text.substring(0, lastLineEnd), options);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    /** Gives the records that are not blank, as far as the quoting is valid with this separator. */
    List<Line> records(String delimiter) {
        List<Line> records = new ArrayList<>();
        CsvSyntax syntax = CsvSyntax.of(delimiter, options);
        Iterator<Line> all = syntax.records(new StringReader(text), "", false);
        boolean maySpanLines = text.indexOf(syntax.quote()) >= 0 || syntax.escape() != CsvSyntax.NONE;
        try {
            while (records.size() < LayoutFinder.SAMPLE_LINES && all.hasNext()) {
                Line record = all.next();
                if (Fields.filledWidth(record.fields()) > 0) {
                    long height = maySpanLines
                            ? (String.join(",", record.fields()) + ",").lines().count()
                            : 1;
                    records.add(new Line(record.number(), height, record.fields()));
                }
            }
            return records;
        } catch (CsvParseException e) {
            // The separator may be the wrong one. If it is the right one, reading the rows says what is broken.
            return records;
        }
    }
}
