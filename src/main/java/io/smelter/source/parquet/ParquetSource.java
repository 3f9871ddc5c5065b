package io.smelter.source.parquet;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.JsonPath;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Headers;
import io.smelter.source.layout.Layout;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.store.FileListing;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.SqlFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Reads Parquet files as one batch. DuckDB reads them in place, in a union with one branch for each file. */
public record ParquetSource(Headers headers, ColumnProfiles profiles, Workspace workspace) {

    /** A column of one file, and SQL for its value. */
    private record Value(Column column, String sql) {}

    /** One file. Its values are in the order of the layout's names. */
    private record ParquetFile(Layout layout, String from, List<Value> values, long rows) {
        Optional<Value> value(String name) {
            return layout.indexOf(name) < 0 ? Optional.empty() : Optional.of(values.get(layout.indexOf(name)));
        }
    }

    public Batch read(List<DataFile> files) {
        List<ParquetFile> parquets = files.stream().map(this::describe).toList();
        List<Column> columns = headers
                .columns(parquets.stream().map(ParquetFile::layout).toList())
                .stream()
                .map(name -> dialect().column(name, commonType(name, parquets)))
                .toList();
        Function<String, Query> query = line -> Query.of(
                parquets.stream().map(parquet -> select(parquet, columns, line)).collect(joining("\nunion all ")));
        return new Batch(
                new Relation(workspace.intake(), query.apply("null"), columns),
                query.apply("row_number() over ()"),
                OptionalLong.of(parquets.stream().mapToLong(ParquetFile::rows).sum()),
                Map.of(),
                Batch.Doubt.OUT_OF_RANGE_VALUES);
    }

    private ParquetFile describe(DataFile file) {
        String from = "read_parquet(" + dialect().text(literalPath(file).toString()) + ", hive_partitioning = false)";
        List<Value> values = new ArrayList<>();
        long rows;
        try {
            workspace
                    .intake()
                    .catalog()
                    .describe(Query.allOf(from))
                    .forEach(column -> values.add(new Value(column, column.quoted())));
            rows = workspace.intake().count(Query.allOf(from));
        } catch (SqlFailure e) {
            workspace.load().requireNotCancelled();
            throw file.failure(
                    0,
                    ErrorCode.MALFORMED_INPUT,
                    "This is not a Parquet file, or it is damaged or cut short. Fetch it again, or set 'format'.");
        }
        if (values.size() > Limits.COLUMNS) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The file has {} columns, and the limit is {}. Split the file.",
                    values.size(),
                    Limits.COLUMNS);
        }
        List<Column> topLevel = values.stream().map(Value::column).toList();
        for (String name : headers.expected()) {
            if (Column.find(topLevel, name).isEmpty()) {
                JsonPath.parse(name)
                        .flatMap(path -> nested(file, from, topLevel, path))
                        .ifPresent(values::add);
            }
        }
        List<String> names = values.stream().map(value -> value.column().name()).toList();
        return new ParquetFile(
                headers.withPresentNames(new Layout(file, names, 0, 0, names.size(), names.size())),
                from,
                values.stream().map(value -> withSupportedType(value, from)).toList(),
                rows);
    }

    /** Copies a file with a name such as a[1].parquet, which DuckDB would take for a pattern and read another file. */
    private Path literalPath(DataFile file) {
        if (!FileListing.isPattern(file.path().toString())) {
            return file.path();
        }
        Path copy = workspace.temporaryFile();
        try (OutputStream to = Files.newOutputStream(copy)) {
            Files.copy(file.path(), to);
            return copy;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private Optional<Value> nested(DataFile file, String from, List<Column> topLevel, JsonPath path) {
        if (path.steps().isEmpty()
                || !(path.steps().get(0) instanceof JsonPath.Key first)
                || Column.find(topLevel, first.name())
                        .filter(column -> path.steps().size() == 1 || isNested(column))
                        .isEmpty()) {
            return Optional.empty();
        }
        String sql = path.steps().stream()
                .skip(1)
                .map(step -> "["
                        + (step instanceof JsonPath.Key key
                                ? dialect().text(key.name())
                                : ((JsonPath.Index) step).position() + 1)
                        + "]")
                .collect(joining("", quote(first.name()), ""));
        try {
            Column column = workspace
                    .intake()
                    .catalog()
                    .describe(Query.of("select " + sql + " from " + from))
                    .get(0);
            return Optional.of(new Value(column.named(path.text()), sql));
        } catch (SqlFailure e) {
            throw file.failure(
                    0,
                    ErrorCode.COLUMN_MISSING,
                    "The path '{}' leads nowhere: '{}' is {}. Correct 'from'.",
                    safe(path),
                    safe(first.name()),
                    Column.find(topLevel, first.name()).orElseThrow().nativeType());
        }
    }

    private static boolean isNested(Column column) {
        return column.nativeType().matches("(?s)(STRUCT|MAP).*|.*]");
    }

    /** Converts the value to a type that every warehouse has. */
    private Value withSupportedType(Value value, String from) {
        Column column = value.column();
        String sql = value.sql();
        if (isNested(column)) {
            return new Value(dialect().column(column.name(), SqlType.of(SqlType.Kind.JSON)), "to_json(" + sql + ")");
        }
        if (column.nativeType().equals("TIMESTAMP_NS")
                && workspace
                        .intake()
                        .exists(Query.of("select 1 from " + from + " where epoch_ns(" + sql + ") % 1000 <> 0"))) {
            // As text, the digits are cut and never rounded, and a declared type keeps all that the warehouse can.
            String text = dialect().cast(sql, SqlType.TEXT);
            if (profiles.of(column.name()).isDeclared()) {
                return new Value(dialect().column(column.name(), SqlType.TEXT), text);
            }
            workspace.observations().noteCutByReader(column.name());
            workspace.warn(
                    Message.of("Column '{}' has more than six digits of a second; the rest are cut.", column.name()));
            return new Value(column, text);
        }
        return column.type().is(SqlType.Kind.OTHER)
                ? new Value(dialect().column(column.name(), SqlType.TEXT), sql)
                : value;
    }

    private SqlType commonType(String name, List<ParquetFile> parquets) {
        SqlType common = null;
        for (ParquetFile parquet : parquets) {
            SqlType type =
                    parquet.value(name).map(value -> value.column().type()).orElse(common);
            Optional<SqlType> both =
                    common == null || type == null ? Optional.ofNullable(type) : common.widenedFor(type);
            if (common != null && both.isEmpty()) {
                if (profiles.of(name).isDeclared()) {
                    workspace.observations().noteTypedAtSource(name);
                    return SqlType.TEXT;
                }
                throw parquet.layout()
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

    private String select(ParquetFile parquet, List<Column> columns, String line) {
        String values = columns.stream()
                .map(column ->
                        dialect()
                                        .cast(
                                                parquet.value(column.name())
                                                        .map(Value::sql)
                                                        .orElse("null"),
                                                column.type()) + " as " + column.quoted())
                .collect(joining(", "));
        Map<String, String> trace =
                Map.of(Trace.FILE, dialect().text(parquet.layout().file().name()), Trace.LINE, line);
        return "select " + values + ", " + Trace.selectList(dialect(), trace) + " from " + parquet.from();
    }

    private Dialect dialect() {
        return workspace.intake().dialect();
    }
}
