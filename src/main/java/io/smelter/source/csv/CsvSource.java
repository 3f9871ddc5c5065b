package io.smelter.source.csv;

import io.smelter.project.FileOptions;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.FileRows;
import io.smelter.source.scan.FileSplit;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Delimited files as one batch of text columns. DuckDB reads the plain ones where they lie; Java reads the rest. */
public final class CsvSource {
    private final FileOptions source;
    private final Headers headers;
    private final Workspace workspace;

    public CsvSource(FileOptions source, Headers headers, Workspace workspace) {

        this.source = source;
        this.headers = headers;
        this.workspace = workspace;
    }

    public Batch read(List<DataFile> files) {
        List<CsvLayout> layouts = files.stream()
                .map(file -> CsvLayout.find(file, source, headers.expected(), headers::withPresentNames))
                .toList();
        Session intake = workspace.intake();
        Dialect dialect = intake.dialect();
        List<Column> columns = headers
                .columns(layouts.stream().map(CsvLayout::table).toList())
                .stream()
                .map(name -> dialect.column(name, SqlType.TEXT))
                .toList();

        List<String> parts = new ArrayList<>();
        List<String> tracedParts = new ArrayList<>();
        List<CsvLayout> irregular = new ArrayList<>();
        Map<String, TextShape> shapes = new HashMap<>();
        Map<PlainFiles.Form, List<ScannedFile>> plain = new LinkedHashMap<>();
        long size = 0;
        for (ScannedFile file :
                ScannedFile.all(layouts, FileSplit.USUAL_BYTES, workspace.load()::requireNotCancelled)) {
            for (Column column : columns) {
                int field = file.layout().table().indexOf(column.name());
                if (field >= 0) {
                    shapes.merge(column.name(), file.shapes().get(field), TextShape::and);
                }
            }
            PlainFiles.Form form = PlainFiles.Form.of(file);
            boolean isReadInPlace = file.isPlain() && (plain.containsKey(form) || plain.size() < Limits.READS_IN_PLACE);
            if (!isReadInPlace) {
                irregular.add(file.layout());
                continue;
            }
            plain.computeIfAbsent(form, key -> new ArrayList<>()).add(file);
            size += file.rows();
        }

        for (List<ScannedFile> alike : plain.values()) {
            PlainFiles read = new PlainFiles(alike, dialect);
            parts.add(read.select(columns));
            tracedParts.add(read.selectWithLines(columns));
        }
        if (!irregular.isEmpty() || layouts.isEmpty()) {
            try (FileRows rows = CsvRows.of(irregular, columns, new SwallowedRows(source, headers.rules()), dialect)) {
                String received =
                        workspace.receive(intake, rows.columns(), rows).query().sql();
                parts.add(received);
                tracedParts.add(received);
                size += rows.count();
            }
        }
        return new Batch(
                new Relation(intake, union(parts), columns),
                union(tracedParts),
                OptionalLong.of(size),
                shapes,
                irregular.isEmpty() ? Batch.Doubt.NONE : Batch.Doubt.FLAWS);
    }

    private static Query union(List<String> selects) {
        return Query.of(String.join("\nunion all ", selects));
    }
}
