package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldModifier;
import de.siegmar.fastcsv.reader.FieldModifiers;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;
import io.smelter.source.record.FileRows;
import io.smelter.source.record.ItemReader;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.input.SequenceReader;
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
    private final Iterator<CsvRecord> records;

    private static final class SpaceAfterSeparator implements FieldModifier {
        @Override
        public String modify(long line, int index, boolean quoted, String field) {
            return !quoted && index > 0 && field.startsWith(" ") ? field.substring(1) : field;
        }
    }

    CsvRows(CsvLayout layout, List<Column> columns, StrayQuoteCheck strayQuotes) throws IOException {
        this.layout = layout;
        this.strayQuotes = strayQuotes;
        this.table = layout.table();
        this.fieldOfColumn = columns.stream()
                .mapToInt(column -> table.indexOf(column.name()))
                .toArray();
        this.text = layout.file().open(layout.encoding());
        this.records = CsvLayout.parser(layout.delimiter(), layout.quote())
                .build(
                        handler(layout),
                        layout.quote() == CsvLayout.NO_QUOTE
                                ? text
                                : new SequenceReader(text, new StringReader("\n" + LAST_LINE)))
                .iterator();
    }

    @Override
    public FileRows.@Nullable Row next() {
        try {
            while (records.hasNext()) {
                CsvRecord record = records.next();
                List<String> fields = record.getFields();
                if (fields.get(fields.size() - 1).endsWith(LAST_LINE)) {
                    if (fields.equals(List.of(LAST_LINE))) {
                        return null;
                    }
                    throw table.file()
                            .failure(
                                    record.getStartingLineNumber(),
                                    ErrorCode.MALFORMED_INPUT,
                                    "A quote opens in this row and is never closed. Close it, or double it."
                                            + IF_UNQUOTED);
                }
                strayQuotes.check(layout, record.getStartingLineNumber(), fields);
                if (table.isInTable(record.getStartingLineNumber()) && Fields.filledWidth(fields) > 0) {
                    return row(record.getStartingLineNumber(), fields);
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
                                    + " whole field in quotes and double those inside it, or set 'delimiter'."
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

    private static CsvRecordHandler handler(CsvLayout layout) {
        return CsvRecordHandler.builder()
                .maxFieldSize(Limits.RECORD_CHARS)
                .maxRecordSize(Limits.RECORD_CHARS)
                .fieldModifier(layout.spaced() ? new SpaceAfterSeparator() : FieldModifiers.NOP)
                .build();
    }

    private FileRows.Row row(long line, List<String> fields) {
        FileRows.Row row = new FileRows.Row(fieldOfColumn.length, line);
        Optional<String> reason = table.rejectReason(line, fields);
        if (reason.isPresent()) {
            row.reject(reason.get(), Json.write(fields));
            return row;
        }
        for (int column = 0; column < fieldOfColumn.length; column++) {
            int field = fieldOfColumn[column];
            if (field >= 0 && !fields.get(field).isEmpty()) {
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
