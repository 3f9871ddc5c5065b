package io.smelter.source.csv.scan;

import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.csv.CsvBatchReader;
import io.smelter.source.csv.CsvLayout;
import io.smelter.source.scan.FileSplit;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Lets DuckDB read the files that {@link CsvScanner} proves regular, and hands the others to the fallback. The scan's
 * {@link TextShape}s go with the batch for both kinds.
 */
public record InPlaceCsvReader(Workspace workspace, CsvBatchReader fallback) implements CsvBatchReader {
    /** Each format is a branch of the query, and many branches plan slowly. */
    private static final int MAX_FORMATS = 32;

    @Override
    public Batch read(List<CsvLayout> files, List<Column> columns) {
        Map<ReadCsvQuery.FileFormat, List<CsvScanResult>> regular = new LinkedHashMap<>();
        List<CsvLayout> others = new ArrayList<>();
        Map<String, TextShape> shapes = new HashMap<>();
        long size = 0;
        for (CsvScanResult file :
                CsvScanResult.all(files, FileSplit.DEFAULT_BYTES, workspace.load()::requireNotCancelled)) {
            file.layout().mergeShapes(file.shapes(), columns, shapes);
            ReadCsvQuery.FileFormat format = ReadCsvQuery.FileFormat.of(file);
            if (file.isReadableInPlace() && (regular.containsKey(format) || regular.size() < MAX_FORMATS)) {
                regular.computeIfAbsent(format, key -> new ArrayList<>()).add(file);
                size += file.rows();
            } else {
                others.add(file.layout());
            }
        }

        Session intake = workspace.intake();
        List<String> selects = new ArrayList<>();
        List<String> tracedSelects = new ArrayList<>();
        for (List<CsvScanResult> alike : regular.values()) {
            ReadCsvQuery query = new ReadCsvQuery(alike, intake.dialect());
            selects.add(query.select(columns));
            tracedSelects.add(query.selectWithLines(columns));
        }
        if (!others.isEmpty()) {
            Batch rest = fallback.read(others, columns);
            selects.add(rest.rows().query().sql());
            tracedSelects.add(rest.traced().sql());
            size += rest.size().orElseThrow();
        }
        Batch batch = new Batch(
                new Relation(intake, union(selects), columns), union(tracedSelects), OptionalLong.of(size), shapes);
        return others.isEmpty() ? batch.withDoubt(Batch.Doubt.NONE) : batch;
    }

    private static Query union(List<String> selects) {
        return Query.of(String.join("\nunion all ", selects));
    }
}
