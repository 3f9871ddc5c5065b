package io.smelter.source.csv;

import static java.util.stream.Collectors.joining;

import io.smelter.source.Trace;
import io.smelter.source.layout.Layout;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plain files of one {@link Form}, which DuckDB reads where they lie, in one call. */
record PlainFiles(List<ScannedFile> files, Dialect dialect) {

    record Form(List<String> names, long headerLine, char delimiter, boolean hasCrLf) {
        static Form of(ScannedFile file) {
            CsvLayout layout = file.layout();
            return new Form(layout.table().names(), layout.table().headerLine(), layout.delimiter(), file.hasCrLf());
        }
    }

    String select(List<Column> columns) {
        return select(columns, Map.of(Trace.FILE, ofEachFile(names())));
    }

    /** Numbering the rows keeps DuckDB to one thread. */
    String selectWithLines(List<Column> columns) {
        List<String> shifts = new ArrayList<>();
        long shift = layout().table().headerLine();
        for (ScannedFile file : files) {
            shifts.add(String.valueOf(shift));
            shift -= file.rows();
        }
        return select(
                columns,
                Map.of(Trace.FILE, ofEachFile(names()), Trace.LINE, "row_number() over () + " + ofEachFile(shifts)));
    }

    private CsvLayout layout() {
        return files.get(0).layout();
    }

    private List<String> names() {
        return texts(file -> file.layout().file().name());
    }

    private List<String> texts(Function<ScannedFile, String> part) {
        return files.stream().map(part).map(dialect::text).toList();
    }

    private static String ofEachFile(List<String> values) {
        return values.size() == 1 ? values.get(0) : values + "[file_index::bigint + 1]";
    }

    private String select(List<Column> columns, Map<String, String> trace) {
        Layout table = layout().table();
        String values = columns.stream()
                .map(column -> (table.indexOf(column.name()) < 0 ? "null::varchar" : "c" + table.indexOf(column.name()))
                        + " as " + column.quoted())
                .collect(joining(", "));
        String fields = IntStream.range(0, table.names().size())
                .mapToObj(i -> "c" + i + ": 'varchar'")
                .collect(joining(", "));
        return ("select %s, %s from read_csv(%s, auto_detect = false, skip = %d, header = %s, delim = %s, quote = '\"',"
                        + " escape = '\"', strict_mode = true, compression = 'none', hive_partitioning = false, columns = {%s})")
                .formatted(
                        values,
                        Trace.selectList(dialect, trace),
                        texts(file -> file.layout().file().path().toString()),
                        Math.max(0, table.headerLine() - 1),
                        table.headerLine() > 0,
                        dialect.text(String.valueOf(layout().delimiter())),
                        fields);
    }
}
