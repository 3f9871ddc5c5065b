package io.smelter.source.csv.scan;

import static java.util.stream.Collectors.joining;

import io.smelter.source.csv.CsvLayout;
import io.smelter.source.layout.Layout;
import io.smelter.source.scan.InPlaceRead;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.util.List;
import java.util.stream.IntStream;

/** Builds the call of DuckDB's {@code read_csv} for regular files that have one {@link FileFormat}. */
record ReadCsvQuery(List<CsvScanResult> files, Dialect dialect) {

    record FileFormat(List<String> names, long headerLine, char delimiter, boolean hasCrLf) {
        static FileFormat of(CsvScanResult file) {
            CsvLayout layout = file.layout();
            return new FileFormat(
                    layout.table().names(), layout.table().headerLine(), layout.delimiter(), file.hasCrLf());
        }
    }

    String select(List<Column> columns) {
        return select(columns, inPlace().trace());
    }

    String selectWithLines(List<Column> columns) {
        return select(columns, inPlace().traceWithLines());
    }

    private CsvLayout layout() {
        return files.get(0).layout();
    }

    private InPlaceRead inPlace() {
        return new InPlaceRead(
                files.stream().map(file -> file.layout().file()).toList(),
                files.stream().map(CsvScanResult::rows).toList(),
                layout().table().headerLine(),
                dialect);
    }

    private String select(List<Column> columns, String trace) {
        Layout table = layout().table();
        String values = columns.stream()
                .map(column -> (table.indexOf(column.name()) < 0 ? "null::varchar" : "c" + table.indexOf(column.name()))
                        + " as " + column.quoted())
                .collect(joining(", "));
        String fields = IntStream.range(0, table.names().size())
                .mapToObj(i -> "c" + i + ": 'varchar'")
                .collect(joining(", "));
        return ("select %s, %s from read_csv(%s, auto_detect = false, skip = %d, header = %s, delim = %s, quote = '\"',"
                        + " escape = '\"', strict_mode = true, compression = 'none', hive_partitioning = false, columns = {%s}) t")
                .formatted(
                        values,
                        trace,
                        inPlace().paths(),
                        Math.max(0, table.headerLine() - 1),
                        table.headerLine() > 0,
                        dialect.text(String.valueOf(layout().delimiter())),
                        fields);
    }
}
