package io.smelter.source.fixed;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.FixedField;
import io.smelter.project.Rules;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRows;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads fixed-width files as one batch of text columns, which the definition places with {@code at}. DuckDB reads regular files in place, which only adds speed, and Java streams the others. */
public record FixedWidthSource(FileOptions options, Headers headers, Workspace workspace) {
    public Batch read(List<DataFile> files) {
        Rules rules = headers.rules();
        List<String> placed = options.fields().stream().map(FixedField::name).toList();
        for (ColumnRule column : rules.columns()) {
            if (Names.contains(headers.expected(), column.from())
                    && !Names.contains(placed, column.from())
                    && !rules.isRetired(column.name())) {
                throw files.get(0)
                        .failure(
                                0,
                                ErrorCode.INVALID_PROJECT,
                                "The column '{}' has no position. Give it one, as in at: 1-10.",
                                safe(column.name()));
            }
        }
        if (placed.isEmpty()) {
            throw files.get(0)
                    .failure(
                            0,
                            ErrorCode.INVALID_PROJECT,
                            "A fixed-width file needs each column's position under 'columns', as in id: {at: 1-10}.");
        }
        List<FixedLayout> layouts =
                files.stream().map(file -> FixedLayout.find(file, options)).toList();
        Session intake = workspace.intake();
        List<Column> columns = headers
                .columns(layouts.stream().map(FixedLayout::table).toList())
                .stream()
                .map(name -> intake.dialect().column(name, SqlType.TEXT))
                .toList();
        return new InPlaceFixedReader(options, workspace)
                .read(layouts, columns)
                .orElseGet(() -> stream(layouts, columns));
    }

    private Batch stream(List<FixedLayout> layouts, List<Column> columns) {
        List<FileContents<FileRows.Row>> contents = layouts.stream()
                .map(layout -> new FileContents<FileRows.Row>(
                        layout.table().file(), () -> new FixedRows(layout, columns, options, headers.rules())))
                .toList();
        // No comma separates the fields, so nothing says that 1.234 has a decimal point.
        Map<String, TextShape> shapes =
                columns.stream().collect(Collectors.toMap(Column::name, column -> TextShape.unknown(true)));
        return FileRows.batch(contents, columns, shapes, workspace);
    }
}
