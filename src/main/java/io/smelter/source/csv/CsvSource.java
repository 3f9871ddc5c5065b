package io.smelter.source.csv;

import static java.util.stream.Collectors.joining;

import io.smelter.project.FileOptions;
import io.smelter.source.Batch;
import io.smelter.source.DataFile;
import io.smelter.source.Limits;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.layout.Headers;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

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
        long size = 0;
        for (CsvLayout layout : layouts) {
            CsvScan scan = CsvScan.of(layout, workspace.load()::requireNotCancelled);
            for (Column column : columns) {
                if (layout.table().indexOf(column.name()) >= 0) {
                    shapes.merge(column.name(), scan.shape(layout.table().indexOf(column.name())), TextShape::and);
                }
            }
            if (scan.isPlain() && parts.size() < Limits.FILES_IN_PLACE) {
                Map<String, String> place = Map.of(
                        Trace.FILE,
                        dialect.text(layout.file().name()),
                        Trace.LINE,
                        "row_number() over () + " + layout.table().headerLine());
                parts.add(inPlace(
                        scan,
                        columns,
                        Map.of(Trace.FILE, dialect.text(layout.file().name())),
                        dialect));
                tracedParts.add(inPlace(scan, columns, place, dialect));
                size += scan.rows();
            } else {
                irregular.add(layout);
            }
        }
        if (!irregular.isEmpty() || layouts.isEmpty()) {
            try (CsvRows rows = new CsvRows(irregular, columns, dialect)) {
                String received =
                        workspace.receive(intake, rows.columns(), rows).query().sql();
                parts.add(received);
                tracedParts.add(received);
                size += rows.count();
            }
        }
        return new Batch(
                new Relation(intake, union(parts), columns), union(tracedParts), OptionalLong.of(size), shapes);
    }

    private static String inPlace(CsvScan scan, List<Column> columns, Map<String, String> trace, Dialect dialect) {
        CsvLayout layout = scan.layout();
        String values = columns.stream()
                .map(column -> (layout.table().indexOf(column.name()) < 0
                                ? "null::varchar"
                                : "c" + layout.table().indexOf(column.name()))
                        + " as " + column.quoted())
                .collect(joining(", "));
        String fields = IntStream.range(0, layout.table().names().size())
                .mapToObj(i -> "c" + i + ": 'varchar'")
                .collect(joining(", "));
        return ("select %s, %s from read_csv(%s, auto_detect = false, header = %s, delim = %s, quote = '\"', escape = '\"',"
                        + " strict_mode = true, compression = 'none', hive_partitioning = false, columns = {%s})")
                .formatted(
                        values,
                        Trace.selectList(dialect, trace),
                        dialect.text(layout.file().path().toString()),
                        layout.table().headerLine() > 0,
                        dialect.text(String.valueOf(layout.delimiter())),
                        fields);
    }

    private static Query union(List<String> selects) {
        return Query.of(String.join("\nunion all ", selects));
    }
}
