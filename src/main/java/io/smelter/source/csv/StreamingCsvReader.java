package io.smelter.source.csv;

import io.smelter.project.FileOptions;
import io.smelter.project.Rules;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRows;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Reads any delimited file with FastCSV, and streams its rows and rejects into a temporary table. */
public record StreamingCsvReader(FileOptions options, Rules rules, Workspace workspace) implements CsvBatchReader {
    @Override
    public Batch read(List<CsvLayout> files, List<Column> columns) {
        Session intake = workspace.intake();
        StrayQuoteCheck strayQuotes = new StrayQuoteCheck(options, rules);
        List<FileContents<FileRows.Row>> contents = files.stream()
                .map(layout ->
                        new FileContents<FileRows.Row>(layout.file(), () -> new CsvRows(layout, columns, strayQuotes)))
                .toList();
        Map<String, TextShape> shapes = new HashMap<>();
        files.forEach(layout -> layout.mergeShapes(layout.unknownShapes(), columns, shapes));
        try (FileRows rows = new FileRows(contents, columns, intake.dialect())) {
            Query received = workspace.receive(intake, rows.columns(), rows).query();
            return new Batch(new Relation(intake, received, columns), received, OptionalLong.of(rows.count()), shapes);
        }
    }
}
