package io.smelter.source.scan;

import io.smelter.source.Trace;
import io.smelter.source.input.DataFile;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Files that DuckDB reads where they lie, in one call, and that have one row on each line.
 *
 * @param rows how many each file has
 * @param linesAbove how many lines stand above each file's first row
 */
public record InPlaceRead(List<DataFile> files, List<Long> rows, long linesAbove, Dialect dialect) {

    /** As a list in SQL. */
    public String paths() {
        return files.stream()
                .map(file -> dialect.text(file.path().toString()))
                .toList()
                .toString();
    }

    /** The trace's select list, without lines: numbering the rows keeps DuckDB to one thread. */
    public String trace() {
        return Trace.selectList(dialect, Map.of(Trace.FILE, name()));
    }

    public String traceWithLines() {
        List<String> shifts = new ArrayList<>();
        long shift = linesAbove;
        for (long count : rows) {
            shifts.add(String.valueOf(shift));
            shift -= count;
        }
        return Trace.selectList(
                dialect, Map.of(Trace.FILE, name(), Trace.LINE, "row_number() over () + " + ofEachFile(shifts)));
    }

    private String name() {
        return ofEachFile(files.stream().map(file -> dialect.text(file.name())).toList());
    }

    private static String ofEachFile(List<String> values) {
        return values.size() == 1 ? values.get(0) : values + "[file_index::bigint + 1]";
    }
}
