package io.smelter.source.csv;

import io.smelter.project.FileOptions;
import io.smelter.project.Rules;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRows;
import io.smelter.warehouse.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads any delimited file with FastCSV, and streams its rows and rejects into a temporary table. */
public record StreamingCsvReader(FileOptions options, Rules rules, Workspace workspace) implements CsvBatchReader {
    @Override
    public Batch read(List<CsvLayout> files, List<Column> columns) {

        StrayQuoteCheck strayQuotes = new StrayQuoteCheck(options, rules);
        List<FileContents<FileRows.Row>> contents = files.stream()
                .map(layout ->
                        new FileContents<FileRows.Row>(layout.file(), () -> new CsvRows(layout, columns, strayQuotes)))
                .toList();
        Map<String, TextShape> shapes = new HashMap<>();
        files.forEach(layout -> layout.mergeShapes(layout.unknownShapes(), columns, shapes));
        return FileRows.batch(contents, columns, shapes, workspace);
    }
}
