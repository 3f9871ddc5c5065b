package io.smelter.source.avro;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.FileOptions;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRows;
import io.smelter.source.record.ItemReader;
import io.smelter.source.record.RecordBatch;
import io.smelter.source.typed.FileColumn;
import io.smelter.source.typed.TypedFiles;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads Avro container files as one batch. The schemas give the types, so one pass streams the rows into intake, with a
 * temporary table for each run of files that have the same schema.
 */
public record AvroSource(
        FileOptions options, Table table, Headers headers, ColumnProfiles profiles, Workspace workspace) {

    public Batch read(List<DataFile> files) {
        List<List<ContainerFile>> runs = new ArrayList<>();
        String last = null;
        for (DataFile file : files) {
            ContainerFile container = ContainerFile.inspect(file, workspace.load());
            String schema = container.schema().toString();
            if (!schema.equals(last)) {
                runs.add(new ArrayList<>());
            }
            runs.get(runs.size() - 1).add(container);
            last = schema;
        }
        return new TypedFiles(headers, profiles, workspace)
                .batch(runs.stream().map(this::receive).toList());
    }

    private TypedFiles.Part receive(List<ContainerFile> run) {
        AvroRows converter = converter(run.get(0));
        List<AvroRows.AvroColumn> columns = converter.columns();
        Session intake = workspace.intake();
        List<Column> staged = IntStream.range(0, columns.size())
                .mapToObj(i -> intake.dialect()
                        .column(
                                RecordBatch.alias(i),
                                columns.get(i).hasNanoseconds()
                                        ? SqlType.TEXT
                                        : columns.get(i).type()))
                .toList();
        try (FileRows rows = new FileRows(
                run.stream().map(container -> rows(container, converter)).toList(), staged, intake.dialect())) {
            Query received = workspace.receive(intake, rows.columns(), rows).query();
            return new TypedFiles.Part(
                    run.stream().map(ContainerFile::file).toList(),
                    "(" + received.sql() + ") f",
                    IntStream.range(0, columns.size())
                            .mapToObj(i -> column(columns.get(i), RecordBatch.alias(i)))
                            .toList(),
                    rows.count(),
                    Map.of(Trace.FILE, Trace.FILE, Trace.REASON, Trace.REASON, Trace.RECORD, Trace.RECORD),
                    Trace.LINE);
        }
    }

    private AvroRows converter(ContainerFile container) {
        AvroRows converter;
        try {
            converter = new AvroRows(container.schema(), options, table, profiles);
        } catch (Failure e) {
            throw container.file().failure(0, e.code(), "{}", e.message());
        }
        TypedFiles.requireFewColumns(container.file(), converter.columns().size());
        if (converter.columns().isEmpty()) {
            throw container.file().failure(0, ErrorCode.EMPTY_INPUT, "The file's schema has no fields.");
        }
        return converter;
    }

    private static FileContents<FileRows.Row> rows(ContainerFile container, AvroRows converter) {
        return new FileContents<FileRows.Row>(container.file(), () -> {
            ItemReader<Iterator<AvroRows.Row>> records = container.read(converter::rows);
            return new ItemReader<FileRows.Row>() {
                private Iterator<AvroRows.Row> rest = Collections.emptyIterator();
                private long number;

                @Override
                public FileRows.@Nullable Row next() throws IOException {
                    if (!rest.hasNext()) {
                        Iterator<AvroRows.Row> next = records.next();
                        if (next == null) {
                            return null;
                        }
                        rest = next;
                        number++;
                    }
                    return numbered(rest.next(), number);
                }

                @Override
                public void close() throws IOException {
                    records.close();
                }
            };
        });
    }

    private static FileRows.Row numbered(AvroRows.Row converted, long number) {
        FileRows.Row row = new FileRows.Row(converted.values().size(), number);
        for (int i = 0; i < converted.values().size(); i++) {
            row.set(i, converted.values().get(i));
        }
        if (converted.rejectReason() != null && converted.whole() != null) {
            row.reject(converted.rejectReason(), converted.whole());
        }
        return row;
    }

    private static FileColumn column(AvroRows.AvroColumn column, String sql) {
        return new FileColumn(
                column.name(),
                column.type(),
                sql,
                column.hasNanoseconds()
                        ? new FileColumn.Nanoseconds("regexp_matches(" + sql + ", '\\.\\d{7}')", sql)
                        : null);
    }
}
