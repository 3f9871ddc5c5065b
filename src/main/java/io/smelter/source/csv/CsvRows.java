package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldModifier;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRows;
import io.smelter.source.record.ItemReader;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The rows of an irregular file, parsed in Java so that every line is accounted for: a row, a reject, or empty. */
final class CsvRows implements ItemReader<FileRows.Row> {
    private final CsvLayout layout;
    private final SwallowedRows swallowedRows;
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

    private CsvRows(CsvLayout layout, List<Column> columns, SwallowedRows swallowedRows) throws IOException {
        this.layout = layout;
        this.swallowedRows = swallowedRows;
        this.table = layout.table();
        this.fieldOfColumn = columns.stream()
                .mapToInt(column -> table.indexOf(column.name()))
                .toArray();
        this.text = layout.file().open(layout.encoding());
        this.records = CsvLayout.parser(layout.delimiter(), layout.quote())
                .build(handler(layout), text)
                .iterator();
    }

    static FileRows of(List<CsvLayout> files, List<Column> columns, SwallowedRows swallowedRows, Dialect dialect) {
        return new FileRows(
                files.stream()
                        .map(layout -> new FileContents<FileRows.Row>(
                                layout.file(), () -> new CsvRows(layout, columns, swallowedRows)))
                        .toList(),
                columns,
                dialect);
    }

    @Override
    public FileRows.@Nullable Row next() {
        try {
            while (records.hasNext()) {
                CsvRecord record = records.next();
                List<String> fields = record.getFields();
                swallowedRows.refuse(layout, record.getStartingLineNumber(), fields);
                if (table.isInTable(record.getStartingLineNumber()) && Fields.filledWidth(fields) > 0) {
                    return row(record.getStartingLineNumber(), fields);
                }
            }
            return null;
        } catch (CsvParseException | UncheckedIOException e) {
            throw table.file().unreadable(e);
        }
    }

    private static CsvRecordHandler handler(CsvLayout layout) {
        return layout.spaced()
                ? CsvRecordHandler.builder()
                        .fieldModifier(new SpaceAfterSeparator())
                        .build()
                : CsvRecordHandler.of();
    }

    private FileRows.Row row(long line, List<String> fields) {
        FileRows.Row row = new FileRows.Row(fieldOfColumn.length, line);
        Optional<String> flaw = table.flaw(line, fields);
        if (flaw.isPresent()) {
            row.reject(flaw.get(), Json.write(fields));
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
