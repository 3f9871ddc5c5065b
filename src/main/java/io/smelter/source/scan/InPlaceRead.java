package io.smelter.source.scan;

import io.smelter.source.Trace;
import io.smelter.source.input.DataFile;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Builds the parts of a query in which DuckDB reads files directly. The files have one row on each line, so a line
 * number follows from the row number.
 *
 * @param rows how many rows each file has
 * @param headerLines how many lines come before each file's first row
 */
public record InPlaceRead(List<DataFile> files, List<Long> rows, long headerLines, Dialect dialect) {

    /** Gives the paths as a list in SQL. */
    public String paths() {
        return files.stream()
                .map(file -> dialect.text(file.path().toString()))
                .toList()
                .toString();
    }

    /** Gives the trace's select list without line numbers, because numbering rows keeps DuckDB to one thread. */
    public String trace() {
        return Trace.selectList(dialect, Map.of(Trace.FILE, name()));
    }

    public String traceWithLines() {
        List<String> offsets = new ArrayList<>();
        long offset = headerLines;
        for (long count : rows) {
            offsets.add(String.valueOf(offset));
            offset -= count;
        }
        return Trace.selectList(
                dialect, Map.of(Trace.FILE, name(), Trace.LINE, "row_number() over () + " + ofEachFile(offsets)));
    }

    private String name() {
        return ofEachFile(files.stream().map(file -> dialect.text(file.name())).toList());
    }

    private static String ofEachFile(List<String> values) {
        return values.size() == 1 ? values.get(0) : values + "[file_index::bigint + 1]";
    }
}
