package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.RowCountLine;
import io.smelter.source.record.FileRows;
import io.smelter.source.record.ItemReader;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses one file with FastCSV, so that every line is accounted for: as a row, as a reject, or as empty.
 *
 * <p>FastCSV accepts a quote that is never closed, and would take the rest of the file for one field. To notice that, a
 * last line is appended that no file can have. It arrives as a record of its own only if every quote was closed.
 */
final class CsvRows implements ItemReader<FileRows.Row> {
    private static final String LAST_LINE = "\0";
    private static final Pattern STARTING_LINE = Pattern.compile("started in line (\\d+)");
    private static final String IF_UNQUOTED = " If the file does not quote its fields, add quote: none to the source.";

    private final CsvLayout layout;
    private final StrayQuoteCheck strayQuotes;
    private final Layout table;
    private final int[] fieldOfColumn;
    private final Reader text;
    private final Iterator<Line> records;
    private final RowCountLine rowCount;

    CsvRows(CsvLayout layout, List<Column> columns, StrayQuoteCheck strayQuotes) throws IOException {
        this.layout = layout;
        this.strayQuotes = strayQuotes;
        this.table = layout.table();
        this.fieldOfColumn = columns.stream()
                .mapToInt(column -> table.indexOf(column.name()))
                .toArray();
        this.text = layout.file().open(layout.encoding());
        this.records = layout.syntax()
                .records(text, layout.quote() == CsvSyntax.NONE ? "" : "\n" + LAST_LINE, layout.spaced());
        this.rowCount = new RowCountLine(table);
    }

    /** Reads the whole file, to find how many fields have values in the rows that are no wider than the header. */
    static int filledWidth(CsvLayout layout) {
        Layout table = layout.table();
        int width = 0;
        try (Reader text = layout.file().open(layout.encoding())) {
            Iterator<Line> records = layout.syntax().records(text, "", false);
            while (width < table.maxFields() && records.hasNext()) {
                Line record = records.next();
                if (record.number() > table.headerLine() && record.fields().size() <= table.maxFields()) {
                    width = Math.max(width, Fields.filledWidth(record.fields()));
                }
            }
            return width;
        } catch (CsvParseException e) {
            // Reading the rows says what is broken.
            return width;
        } catch (IOException | UncheckedIOException e) {
            throw layout.file().unreadable(e);
        }
    }

    @Override
    public FileRows.@Nullable Row next() {
        try {
            while (records.hasNext()) {
                Line record = records.next();
                List<String> fields = record.fields();
                if (fields.get(fields.size() - 1).endsWith(LAST_LINE)) {
                    if (fields.equals(List.of(LAST_LINE))) {
                        return null;
                    }
                    throw table.file()
                            .failure(
                                    record.number(),
                                    ErrorCode.MALFORMED_INPUT,
                                    "A quote opens in this row and is never closed. Close it, or double it."
                                            + IF_UNQUOTED);
                }
                strayQuotes.check(layout, record.number(), fields);
                if (!table.isInTable(record.number())) {
                    continue;
                }
                if (Fields.filledWidth(fields) == 0) {
                    rowCount.noteBlankRow();
                } else if (!rowCount.closes(record.number(), fields)) {
                    return row(record.number(), fields);
                }
            }
            return null;
        } catch (CsvParseException e) {
            throw failure(e);
        } catch (UncheckedIOException e) {
            throw table.file().unreadable(e);
        }
    }

    /** Rewords an error of FastCSV, which gives the row's line and the kind of error only in its messages. */
    private Failure failure(CsvParseException error) {
        if (error.getCause() instanceof Failure ofDecoder) {
            return ofDecoder;
        }
        Matcher start = STARTING_LINE.matcher(String.valueOf(error.getMessage()));
        long line = start.find() ? Long.parseLong(start.group(1)) : 1;
        String cause = String.valueOf(error.getCause());
        if (cause.contains("after closing quote")) {
            return table.file()
                    .failure(
                            line,
                            ErrorCode.MALFORMED_INPUT,
                            "Text follows a closing quote in the row that starts here, so the end of the field is unclear. Put the"
                                    + " whole field in quotes and double those inside it, or set 'delimiter'. If a backslash stands before them, add escape: '\\'."
                                    + IF_UNQUOTED);
        }
        return cause.contains(" max")
                ? table.file()
                        .failure(
                                line,
                                ErrorCode.TOO_LARGE,
                                "This row is past a limit: 8 million characters, and 16,384 fields. If a quote opens here and is not"
                                        + " closed, close it or double it." + IF_UNQUOTED)
                : table.file().unreadable(error);
    }

    private FileRows.Row row(long line, List<String> fields) {
        FileRows.Row row = new FileRows.Row(fieldOfColumn.length, line);
        Optional<String> reason = rowCount.mismatch(fields).or(() -> table.rejectReason(line, fields));
        if (reason.isPresent()) {
            row.reject(reason.get(), Json.write(fields));
            return row;
        }
        for (int column = 0; column < fieldOfColumn.length; column++) {
            int field = fieldOfColumn[column];
            if (field >= 0 && field < fields.size() && !fields.get(field).isEmpty()) {
                row.set(column, fields.get(field));
            }
        }
        return row;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
