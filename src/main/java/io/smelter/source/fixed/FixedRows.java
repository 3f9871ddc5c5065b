package io.smelter.source.fixed;

import io.smelter.project.FileOptions;
import io.smelter.project.FixedField;
import io.smelter.project.Rules;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.RowCountLine;
import io.smelter.source.record.FileRows;
import io.smelter.source.record.ItemReader;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the lines of one fixed-width file into rows. No separator shows when a value has moved, so a line's length is the only
 * evidence. A line is a reject if it:
 *
 * <ul>
 *   <li>Ends before its last field, unless {@code short_rows: pad} allows that.
 *   <li>Ends within a number or a date that is aligned to the right. Editors only remove spaces.
 *   <li>Has text past the length that the other lines have.
 *   <li>Has that length in bytes but not in characters.
 * </ul>
 */
final class FixedRows implements ItemReader<FileRows.Row> {
    private final FixedLayout layout;
    private final Layout table;
    private final boolean padsShortRows;
    private final List<FixedField> typedFields;
    private final FixedField last;
    private final int end;
    private final int[] fieldOfColumn;
    private final RowCountLine rowCount;
    private final ItemReader<Line> lines;

    FixedRows(FixedLayout layout, List<Column> columns, FileOptions options, Rules rules) throws IOException {
        this.layout = layout;
        this.table = layout.table();
        this.padsShortRows = options.padsShortRows();
        this.typedFields = layout.fields().stream()
                .filter(field -> rules.columns().stream()
                        .anyMatch(column -> column.from().equalsIgnoreCase(field.name())
                                && column.type() != null
                                && !column.type().isText()))
                .toList();
        this.last = Collections.max(layout.fields(), Comparator.comparing(FixedField::start));
        this.end = layout.fields().stream().mapToInt(FixedField::end).max().orElseThrow();
        this.fieldOfColumn = columns.stream()
                .mapToInt(column -> table.indexOf(column.name()))
                .toArray();
        this.rowCount = new RowCountLine(table);
        this.lines = FixedLayout.lines(table.file(), options.encoding());
    }

    @Override
    public FileRows.@Nullable Row next() throws IOException {
        for (Line line; (line = lines.next()) != null; ) {
            if (table.isInTable(line.number()) && !rowCount.closes(line.number(), line.fields())) {
                return row(line);
            }
        }
        return null;
    }

    private FileRows.Row row(Line line) {
        FileRows.Row row = new FileRows.Row(fieldOfColumn.length, line.number());
        String text = line.fields().get(0);
        List<String> values = FixedLayout.split(text, layout.fields());
        Optional<String> reason = rowCount.mismatch(line.fields())
                .or(() -> table.rejectReason(line.number(), values))
                .or(() -> wrongLength(text));
        if (reason.isPresent()) {
            row.reject(reason.get(), Json.write(line.fields()));
            return row;
        }
        for (int column = 0; column < fieldOfColumn.length; column++) {
            int field = fieldOfColumn[column];
            if (field >= 0 && !values.get(field).isEmpty()) {
                row.set(column, values.get(field));
            }
        }
        return row;
    }

    private Optional<String> wrongLength(String line) {
        int chars = FixedLayout.chars(line);
        if (chars < layout.lineBytes()
                && FixedLayout.bytes(line) == layout.lineBytes()
                && FixedLayout.between(line, chars, new FixedField("", 0, last.start()))
                        .chars()
                        .anyMatch(c -> c > 0x7F)) {
            return Optional.of("is padded to %d bytes, but 'at' counts characters, so its values have moved"
                    .formatted(layout.lineBytes()));
        }
        if (chars <= last.start() && !padsShortRows) {
            return Optional.of("has %d characters where '%s' starts at %d (short_rows: pad makes the rest null)"
                    .formatted(chars, last.name(), last.start() + 1));
        }
        if (chars < end) {
            return typedFields.stream()
                    .filter(field -> chars < field.end()
                            && FixedLayout.between(line, chars, field).matches("( +|[+-]?0(?![.,]|$))\\S.*"))
                    .findFirst()
                    .map(field -> "has %d characters, which cuts '%s' short".formatted(chars, field.name()));
        }
        return layout.lineChars() > 0
                        && chars > layout.lineChars()
                        && FixedLayout.chars(line.stripTrailing()) > layout.lineChars()
                ? Optional.of("has %d characters where the others have %d".formatted(chars, layout.lineChars()))
                : Optional.empty();
    }

    @Override
    public void close() throws IOException {
        lines.close();
    }
}
