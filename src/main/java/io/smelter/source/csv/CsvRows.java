package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldModifier;
import io.smelter.source.Trace;
import io.smelter.source.layout.Fields;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Rows;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of irregular files, parsed in Java so that every line is accounted for: a row, a reject, or empty. */
final class CsvRows implements Rows {
    private final List<Column> columns;
    private final int valueCount;
    private final Iterator<CsvLayout> files;
    private @Nullable OpenFile current;
    private long count;

    private record OpenFile(CsvLayout layout, Reader text, Iterator<CsvRecord> records, List<Integer> fieldOfColumn) {}

    private static final class SpaceAfterSeparator implements FieldModifier {
        @Override
        public String modify(long line, int index, boolean quoted, String field) {
            return !quoted && index > 0 && field.startsWith(" ") ? field.substring(1) : field;
        }
    }

    CsvRows(List<CsvLayout> files, List<Column> values, Dialect dialect) {
        this.columns =
                Stream.concat(values.stream(), Trace.columns(dialect).stream()).toList();
        this.valueCount = values.size();
        this.files = files.iterator();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    long count() {
        return count;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        while (current != null || files.hasNext()) {
            OpenFile file = current != null ? current : open(files.next());
            current = file;
            try {
                while (file.records().hasNext()) {
                    CsvRecord record = file.records().next();
                    if (file.layout().table().isInTable(record.getStartingLineNumber())
                            && Fields.filledWidth(record.getFields()) > 0) {
                        count++;
                        return row(file, record);
                    }
                }
            } catch (CsvParseException | UncheckedIOException e) {
                throw file.layout().file().unreadable(e);
            }
            close();
        }
        return null;
    }

    private OpenFile open(CsvLayout layout) {
        try {
            Reader text = layout.file().open(layout.encoding());
            List<Integer> fields = columns.stream()
                    .limit(valueCount)
                    .map(column -> layout.table().indexOf(column.name()))
                    .toList();
            return new OpenFile(
                    layout,
                    text,
                    CsvLayout.parser(layout.delimiter())
                            .build(handler(layout), text)
                            .iterator(),
                    fields);
        } catch (IOException e) {
            throw layout.file().unreadable(e);
        }
    }

    private static CsvRecordHandler handler(CsvLayout layout) {
        return layout.spaced()
                ? CsvRecordHandler.builder()
                        .fieldModifier(new SpaceAfterSeparator())
                        .build()
                : CsvRecordHandler.of();
    }

    private @Nullable Object[] row(OpenFile file, CsvRecord record) {
        @Nullable Object[] row = new Object[columns.size()];
        List<String> fields = record.getFields();
        Optional<String> flaw = file.layout().table().flaw(record.getStartingLineNumber(), fields);
        if (flaw.isPresent()) {
            row[traceIndex(Trace.REASON)] = flaw.get();
            row[traceIndex(Trace.RECORD)] = Json.write(fields);
        } else {
            for (int i = 0; i < valueCount; i++) {
                int field = file.fieldOfColumn().get(i);
                row[i] = field < 0 || fields.get(field).isEmpty() ? null : fields.get(field);
            }
        }
        row[traceIndex(Trace.FILE)] = file.layout().file().name();
        row[traceIndex(Trace.LINE)] = record.getStartingLineNumber();
        return row;
    }

    private int traceIndex(String name) {
        return valueCount + Trace.ALL.indexOf(name);
    }

    @Override
    public void close() {
        OpenFile file = current;
        current = null;
        if (file != null) {
            try {
                file.text().close();
            } catch (IOException e) {
                throw file.layout().file().unreadable(e);
            }
        }
    }
}
