package io.smelter.source.record;

import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes a batch of files that Java parses, in two passes: one profiles the columns, and one streams the rows. */
public record RecordBatch(List<FileContents<FileRow>> files, ColumnProfiles profiles, Workspace workspace) {

    /** Notes every value in the profiles, and gives the number of valid rows. */
    public long profile() {
        AtomicLong valid = new AtomicLong();
        files.forEach(contents -> contents.forEach(workspace.load(), row -> note(contents.file(), row, valid)));
        return valid.get();
    }

    /**
     * Profiles the rows and streams them into intake in the same pass, which suits values that need no formatting. Only
     * the named columns are kept.
     */
    public Received receiveWhileProfiling(List<String> names) {
        AtomicLong valid = new AtomicLong();
        List<FileContents<FileRow>> noted = files.stream()
                .map(contents -> contents.map(row -> {
                    note(contents.file(), row, valid);
                    return row;
                }))
                .toList();
        Session intake = workspace.intake();
        try (FileRows rows =
                RecordRows.of(noted, names.stream().map(profiles::of).toList(), intake.dialect())) {
            Query text = workspace.receive(intake, rows.columns(), rows).query();
            return new Received(text, rows.count(), valid.get());
        }
    }

    /** Rows in intake, as text columns named by {@link #alias}. */
    public record Received(Query text, long rows, long validRows) {}

    private void note(DataFile file, FileRow row, AtomicLong valid) {
        if (row instanceof FileRow.Valid values) {
            valid.incrementAndGet();
            values.fields().forEach(this::note);
        }
        if (profiles.size() > Limits.COLUMNS) {
            throw file.failure(
                    row.place(),
                    ErrorCode.TOO_LARGE,
                    "The records have more than {} different columns, which is the limit. JSON and XML can land whole,"
                            + " with raw: true.",
                    Limits.COLUMNS);
        }
    }

    private void note(Field field) {
        ColumnProfile profile = profiles.of(field.name());
        if (!RecordRows.rejectsRow(field, profile)) {
            profile.note(field);
        }
    }

    /** Streams the rows into intake. {@code mayBeEuropean} says that the text 1.234 may mean a thousand and more. */
    public Batch read(List<String> names, boolean mayBeEuropean) {
        List<ColumnProfile> columns = names.stream().map(profiles::of).toList();
        profiles.noteTypedColumns();
        Session intake = workspace.intake();
        Map<String, TextShape> shapes = new HashMap<>();
        columns.stream()
                .filter(column -> mayBeEuropean && column.has(Field.Kind.TEXT))
                .forEach(column -> shapes.put(column.name(), TextShape.unknown(true)));
        try (FileRows rows = RecordRows.of(files, columns, intake.dialect())) {
            Query text = workspace.receive(intake, rows.columns(), rows).query();
            return typed(intake, columns, text, text, rows.count(), shapes);
        }
    }

    /** Casts text columns named by {@link #alias} to their profiled types, for which each cast is known to be exact. */
    public static Batch typed(
            Session intake,
            List<ColumnProfile> profiles,
            Query rows,
            Query traced,
            long size,
            Map<String, TextShape> shapes) {
        List<Column> columns = profiles.stream()
                .map(profile -> intake.dialect().column(profile.name(), profile.type()))
                .toList();
        String selectList = Stream.concat(
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> intake.dialect()
                                                .cast(alias(i), columns.get(i).type()) + " as "
                                        + columns.get(i).quoted()),
                        Trace.ALL.stream())
                .collect(joining(", "));
        return new Batch(
                new Relation(intake, rows.select(selectList), columns),
                traced.select(selectList),
                OptionalLong.of(size),
                shapes);
    }

    public static String alias(int column) {
        return Trace.PREFIX + "c" + column;
    }
}
