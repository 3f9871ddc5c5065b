package io.smelter.source.fixed;

import static java.util.stream.Collectors.joining;

import io.smelter.project.FileOptions;
import io.smelter.project.FixedField;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.layout.Layout;
import io.smelter.source.scan.InPlaceRead;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Lets DuckDB cut the lines of fixed-width files, if {@link FixedScanner} proves all of them regular and alike. */
record InPlaceFixedReader(FileOptions options, Workspace workspace) {
    private static final String TEXT = Trace.PREFIX + "text";

    Optional<Batch> read(List<FixedLayout> layouts, List<Column> columns) {
        List<FixedScanner.Result> files = new ArrayList<>();
        for (FixedLayout layout : layouts) {
            Optional<FixedScanner.Result> regular = FixedScanner.scan(
                            layout, options.encoding(), workspace.load()::requireNotCancelled)
                    .filter(file -> files.isEmpty() || areAlike(file, files.get(0)));
            if (regular.isEmpty()) {
                return Optional.empty();
            }
            files.add(regular.get());
        }
        Layout table = layouts.get(0).table();
        Map<String, TextShape> shapes = new HashMap<>();
        for (Column column : columns) {
            int field = table.indexOf(column.name());
            if (field >= 0) {
                files.forEach(file -> shapes.merge(column.name(), file.shapes().get(field), TextShape::and));
            }
        }
        Session intake = workspace.intake();
        List<Long> rows = files.stream().map(FixedScanner.Result::rows).toList();
        InPlaceRead read = new InPlaceRead(
                layouts.stream().map(layout -> layout.table().file()).toList(),
                rows,
                table.headerLine(),
                intake.dialect());
        String values = columns.stream()
                .map(column -> value(table.indexOf(column.name())) + " as " + column.quoted())
                .collect(joining(", "));
        // A regular line has no control character, so it is one field.
        Function<String, Query> select = trace -> Query.of(
                ("select %s, %s from read_csv(%s, auto_detect = false, header = %s, delim = chr(1), quote = '', escape = '',"
                                + " strict_mode = true, compression = 'none', hive_partitioning = false, columns = {%s: 'varchar'}) t")
                        .formatted(values, trace, read.paths(), table.headerLine() > 0, TEXT));
        return Optional.of(new Batch(
                        new Relation(intake, select.apply(read.trace()), columns),
                        select.apply(read.traceWithLines()),
                        OptionalLong.of(rows.stream().mapToLong(Long::longValue).sum()),
                        shapes)
                .withDoubt(Batch.Doubt.NONE));
    }

    private static boolean areAlike(FixedScanner.Result one, FixedScanner.Result other) {
        return one.hasCrLf() == other.hasCrLf()
                && one.layout().table().headerLine() == other.layout().table().headerLine();
    }

    private String value(int index) {
        if (index < 0) {
            return "null::varchar";
        }
        FixedField field = options.fields().get(index);
        return "nullif(trim(substring(%s, %d, %d), ' '), '')"
                .formatted(TEXT, field.start() + 1, field.end() - field.start());
    }
}
