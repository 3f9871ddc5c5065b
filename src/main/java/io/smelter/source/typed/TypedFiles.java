package io.smelter.source.typed;

import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Headers;
import io.smelter.source.layout.Layout;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Makes one batch of files that state their columns' types, as a union in intake. Types widen across the files. */
public record TypedFiles(Headers headers, ColumnProfiles profiles, Workspace workspace) {

    /**
     * Files that have the same columns, and that one query reads.
     *
     * @param from what follows {@code from} in that query
     * @param trace SQL for the trace columns that are known
     * @param line SQL for a row's number, which is asked for only when there are rejects
     */
    public record Part(
            List<DataFile> files,
            String from,
            List<FileColumn> columns,
            long rows,
            Map<String, String> trace,
            String line) {}

    /** A part whose columns are matched to the definition, in the order of the layout's names. */
    private record Matched(Part part, Layout layout, List<FileColumn> columns) {
        Optional<FileColumn> column(String name) {
            return layout.indexOf(name) < 0 ? Optional.empty() : Optional.of(columns.get(layout.indexOf(name)));
        }
    }

    public static void requireFewColumns(DataFile file, int columns) {
        if (columns > Limits.COLUMNS) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The file has {} columns, and the limit is {}. Split the file.",
                    columns,
                    Limits.COLUMNS);
        }
    }

    public Batch batch(List<Part> parts) {
        List<Layout> layouts = new ArrayList<>();
        List<Matched> matched = new ArrayList<>();
        for (Part part : parts) {
            List<String> names = part.columns().stream().map(FileColumn::name).toList();
            part.files().forEach(file -> layouts.add(headers.withPresentNames(Layout.ofSchema(file, names))));
            Layout layout = layouts.get(layouts.size() - part.files().size());
            matched.add(new Matched(
                    part,
                    layout,
                    IntStream.range(0, names.size())
                            .mapToObj(i -> withAllDigits(
                                    layout.names().get(i), part.columns().get(i), part.from()))
                            .toList()));
        }
        List<Column> columns = headers.columns(layouts).stream()
                .map(name -> dialect().column(name, commonType(name, matched)))
                .toList();
        Function<Function<Part, String>, Query> query = line -> Query.of(matched.stream()
                .map(each -> select(each, columns, line.apply(each.part())))
                .collect(joining("\nunion all ")));
        return new Batch(
                new Relation(workspace.intake(), query.apply(part -> "null"), columns),
                query.apply(Part::line),
                OptionalLong.of(parts.stream().mapToLong(Part::rows).sum()),
                Map.of(),
                Batch.Doubt.OUT_OF_RANGE_VALUES);
    }

    /** Goes through text where there are nanoseconds, since they are then cut and never rounded. */
    private FileColumn withAllDigits(String name, FileColumn column, String from) {
        FileColumn.Nanoseconds nanoseconds = column.nanoseconds();
        if (nanoseconds == null
                || !workspace
                        .intake()
                        .exists(Query.of("select 1 from " + from + " where " + nanoseconds.condition()))) {
            return column;
        }
        if (profiles.of(name).isDeclared()) {
            // A declared type keeps all the digits that the warehouse can.
            workspace.observations().noteRealDates(name);
            return new FileColumn(name, SqlType.TEXT, nanoseconds.text());
        }
        if (!workspace.observations().isCutByReader(name)) {
            workspace.warn(Message.of("Column '{}' has more than six digits of a second; the rest are cut.", name));
        }
        workspace.observations().noteCutByReader(name);
        return new FileColumn(name, column.type(), nanoseconds.text());
    }

    private SqlType commonType(String name, List<Matched> parts) {
        SqlType common = null;
        for (Matched part : parts) {
            SqlType type = part.column(name).map(FileColumn::type).orElse(common);
            Optional<SqlType> both =
                    common == null || type == null ? Optional.ofNullable(type) : common.widenedFor(type);
            if (common != null && both.isEmpty()) {
                if (profiles.of(name).isDeclared()) {
                    workspace.observations().noteTypedAtSource(name);
                    return SqlType.TEXT;
                }
                throw part.layout()
                        .file()
                        .failure(
                                0,
                                ErrorCode.TYPE_MISMATCH,
                                "Column '{}' is {} here, and {} in an earlier file. Declare its type under 'columns'.",
                                name,
                                type,
                                common);
            }
            common = both.orElse(null);
        }
        return common == null ? profiles.of(name).type() : common;
    }

    private String select(Matched matched, List<Column> columns, String line) {
        String values = columns.stream()
                .map(column -> matched.column(column.name())
                                .map(own -> converted(own, column))
                                .orElseGet(() -> dialect().cast("null", column.type()))
                        + " as " + column.quoted())
                .collect(joining(", "));
        Map<String, String> trace = new HashMap<>(matched.part().trace());
        trace.put(Trace.LINE, line);
        return "select " + values + ", " + Trace.selectList(dialect(), trace) + " from "
                + matched.part().from();
    }

    /** Casts a file's value to the common type. As text, it is written so that the column's rules read it back. */
    private String converted(FileColumn own, Column common) {
        String value = dialect().cast(own.sql(), common.type());
        if (common.type().isText() && (own.type().hasDate() || own.type().hasTime())) {
            workspace.observations().noteRealDates(common.name());
        }
        return common.type().isText()
                        && own.type().isNumber()
                        && profiles.of(common.name()).hasDecimalComma()
                ? "replace(" + value + ", '.', ',')"
                : value;
    }

    private Dialect dialect() {
        return workspace.intake().dialect();
    }
}
