package io.smelter.source.csv;

import io.smelter.project.FileOptions;
import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.List;

/** Reads delimited files as one batch of text columns: finds each file's layout, and leaves the rows to the reader. */
public record CsvSource(FileOptions options, Headers headers, Workspace workspace, CsvBatchReader reader) {
    public Batch read(List<DataFile> files) {
        List<CsvLayout> layouts = files.stream()
                .map(file -> CsvLayout.find(file, options, headers.expected(), headers::withPresentNames))
                .toList();
        List<Column> columns = headers
                .columns(layouts.stream().map(CsvLayout::table).toList())
                .stream()
                .map(name -> workspace.intake().dialect().column(name, SqlType.TEXT))
                .toList();
        return reader.read(layouts, columns);
    }
}
