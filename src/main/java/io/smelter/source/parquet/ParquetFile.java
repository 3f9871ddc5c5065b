package io.smelter.source.parquet;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.JsonPath;
import io.smelter.source.SourceNames;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.RecordBatch;
import io.smelter.source.store.FileListing;
import io.smelter.source.typed.FileColumn;
import io.smelter.source.typed.TypedFiles;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Describes one file as a query that gives each value exactly, or refuses the column that it cannot.
 *
 * <p>Columns are read by position, because DuckDB renames those that differ only in letter case. INT96 timestamps are
 * read with their nanoseconds. Those outside the years 1677 to 2262, which that type cannot hold, and decimals of over
 * 38 digits are read as bytes from a copy of the file: see {@link Footer} and {@link RawValues}.
 */
final class ParquetFile {
    private static final Pattern ONLY_FRACTION = Pattern.compile("DECIMAL\\((1[6-9]|[23]\\d),\\1\\)");

    private final DataFile file;
    private final ColumnProfiles profiles;
    private final Workspace workspace;
    private final Session intake;
    private Path path;
    private List<SchemaNode> nodes = List.of();
    private final List<SchemaNode> retyped = new ArrayList<>();
    private String int96As = "timestamp_ns";

    ParquetFile(DataFile file, ColumnProfiles profiles, Workspace workspace) {
        this.file = file;
        this.profiles = profiles;
        this.workspace = workspace;
        this.intake = workspace.intake();
        this.path = file.path();
    }

    /** Gives the file's columns, and then those of these names that are paths into them. */
    TypedFiles.Part describe(List<String> expected) throws IOException {
        if (FileListing.isPattern(path.toString())) {
            // DuckDB would take a name such as a[1].parquet for a pattern, and read another file.
            copy();
        }
        // This reports a file that is not Parquet. The driver would lose that error from the query for the nodes.
        intake.catalog().describe(Query.allOf("read_parquet(" + intake.dialect().text(path.toString()) + ")"));
        nodes = SchemaNode.columns(intake, intake.dialect().text(path.toString()));
        TypedFiles.requireFewColumns(file, nodes.size());
        nodes.forEach(this::requireSupported);
        planExactReading();
        List<Column> read = intake.catalog().describe(Query.allOf(from()));
        List<FileColumn> columns = new ArrayList<>();
        for (int i = 0; i < read.size(); i++) {
            columns.add(column(nodes.get(i).name(), i, read.get(i)));
        }
        List<String> names =
                SourceNames.distinct(nodes.stream().map(SchemaNode::name).toList());
        for (String name : expected) {
            if (!Names.contains(names, name)) {
                JsonPath.parse(name)
                        .flatMap(steps -> atPath(steps, names, read))
                        .ifPresent(columns::add);
            }
        }
        return new TypedFiles.Part(
                List.of(file),
                from(),
                columns,
                intake.count(Query.allOf(from())),
                Map.of(Trace.FILE, intake.dialect().text(file.name())),
                "row_number() over ()");
    }

    private String from() {
        return "read_parquet(" + intake.dialect().text(path.toString()) + ", hive_partitioning = false, int96_as = '"
                + int96As + "') f("
                + IntStream.range(0, nodes.size()).mapToObj(RecordBatch::alias).collect(joining(", ")) + ")";
    }

    private void copy() throws IOException {
        path = workspace.temporaryFile();
        try (OutputStream to = Files.newOutputStream(path)) {
            Files.copy(file.path(), to);
        }
    }

    private void requireSupported(SchemaNode column) {
        if (column.tree()
                .anyMatch(node -> node.isWideDecimal()
                        && (node.index() != column.index()
                                || node.isRepeated()
                                || node.precision() > RawValues.MAX_DECIMAL_DIGITS))) {
            throw file.failure(
                    0,
                    ErrorCode.UNSUPPORTED_TYPE,
                    "Column '{}' has a decimal that cannot be read exactly: the limit is 76 digits, and 38 in a struct, list or map. Export it as text.",
                    column.name());
        }
        if (column.tree().anyMatch(SchemaNode::hasChildrenThatDifferInCase)) {
            throw file.failure(
                    0,
                    ErrorCode.DUPLICATE_COLUMN,
                    "Column '{}' has nested fields whose names differ only in letter case. Rename one in the export.",
                    column.name());
        }
    }

    private void planExactReading() throws IOException {
        List<Integer> nestedInt96 = new ArrayList<>();
        List<Integer> plainInt96 = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            nodes.get(i)
                    .tree()
                    .filter(node -> node.isWideDecimal() || node.isUtcNanoTime())
                    .forEach(retyped::add);
            if (nodes.get(i).tree().anyMatch(SchemaNode::isInt96)) {
                (nodes.get(i).isInt96() && !nodes.get(i).isRepeated() ? plainInt96 : nestedInt96).add(i);
            }
        }
        if (anyValue(nestedInt96, "\"-?infinity\"")) {
            readNestedInMicroseconds(nestedInt96);
        }
        if (!int96As.equals("timestamp_ns")
                || plainInt96.stream().anyMatch(i -> exists("isinf(" + RecordBatch.alias(i) + ")"))) {
            plainInt96.forEach(i -> retyped.add(nodes.get(i)));
        }
        if (!retyped.isEmpty()) {
            copy();
            Footer.retype(file, path, retyped);
        }
    }

    private void readNestedInMicroseconds(List<Integer> columns) {
        String names = Names.abridgeQuoted(
                columns.stream().map(i -> nodes.get(i).name()).toList());
        if (anyValue(columns, ":\\d\\d\\.\\d{7}")) {
            throw file.failure(
                    0,
                    ErrorCode.UNSUPPORTED_TYPE,
                    "The INT96 timestamps nested in {} have both nanoseconds and years outside 1677 to 2262, which cannot be read together. Export them as INT64.",
                    names);
        }
        workspace.warn(Message.of(
                "Of the INT96 timestamps nested in {}, those outside the years 1677 to 2262 keep six digits of a second.",
                names));
        int96As = "timestamp";
    }

    /** Says whether any value of these columns, as JSON, contains the pattern. */
    private boolean anyValue(List<Integer> columns, String regex) {
        return columns.stream()
                .anyMatch(
                        i -> exists("regexp_matches(to_json(" + RecordBatch.alias(i) + ")::varchar, '" + regex + "')"));
    }

    private boolean exists(String condition) {
        return intake.exists(Query.of("select 1 from " + from() + " where " + condition));
    }

    private FileColumn column(String name, int position, Column read) {
        SchemaNode node = nodes.get(position);
        String sql = RecordBatch.alias(position);
        if (node.isWideDecimal()) {

            workspace.observations().noteTypedAtSource(name);
            String text = RawValues.decimal(sql, node.scale());
            return new FileColumn(
                    name, SqlType.TEXT, profiles.of(name).hasDecimalComma() ? "replace(" + text + ", '.', ',')" : text);
        }
        return node.isInt96() && retyped.contains(node)
                ? RawValues.timestamp(name, sql)
                : withSupportedType(name, read, sql);
    }

    private Optional<FileColumn> atPath(JsonPath steps, List<String> names, List<Column> read) {
        if (steps.steps().isEmpty()
                || !(steps.steps().get(0) instanceof JsonPath.Key first)
                || !Names.contains(names, first.name())) {
            return Optional.empty();
        }
        int exact = nodes.stream().map(SchemaNode::name).toList().indexOf(first.name());
        int position =
                exact >= 0 ? exact : names.stream().map(Names::fold).toList().indexOf(fold(first.name()));
        if (steps.steps().size() == 1) {
            return Optional.of(column(steps.text(), position, read.get(position)));
        } else if (!isNested(read.get(position))) {
            return Optional.empty();
        }
        String sql = steps.steps().stream()
                .skip(1)
                .map(step -> "["
                        + (step instanceof JsonPath.Key key
                                ? intake.dialect().text(key.name())
                                : ((JsonPath.Index) step).position() + 1)
                        + "]")
                .collect(joining("", RecordBatch.alias(position), ""));
        try {
            return Optional.of(withSupportedType(
                    steps.text(),
                    intake.catalog()
                            .describe(Query.of("select " + sql + " from " + from()))
                            .get(0),
                    sql));
        } catch (SqlFailure e) {
            throw file.failure(
                    0,
                    ErrorCode.COLUMN_MISSING,
                    "The path '{}' leads nowhere: '{}' is {}. Correct 'from'.",
                    safe(steps),
                    safe(first.name()),
                    read.get(position).nativeType());
        }
    }

    private static boolean isNested(Column column) {
        return column.nativeType().matches("(?s)(STRUCT|MAP|VARIANT).*|.*]");
    }

    /** Converts a value to a type that every warehouse has. */
    private FileColumn withSupportedType(String name, Column read, String sql) {
        if (isNested(read)) {
            return new FileColumn(
                    name, SqlType.of(SqlType.Kind.JSON), "to_json(" + withLeadingZeros(sql, read.nativeType()) + ")");
        }
        return switch (read.nativeType()) {
            case "TIMESTAMP_NS" -> nanoseconds(name, SqlType.Kind.TIMESTAMP, sql);
            case "TIMESTAMPTZ_NS" -> nanoseconds(name, SqlType.Kind.TIMESTAMPTZ, sql);
            case "TIME_NS" -> nanoseconds(name, SqlType.Kind.TIME, sql);
            // Parquet stores no offset. Many writers mark every time as UTC, for the sake of old readers.
            case "TIME WITH TIME ZONE" -> new FileColumn(name, SqlType.of(SqlType.Kind.TIME), sql);
            default -> new FileColumn(name, read.type().is(SqlType.Kind.OTHER) ? SqlType.TEXT : read.type(), sql);
        };
    }

    /** Gives a whole digit to decimals that have none, which DuckDB would write as .5, and that is no JSON. */
    private static String withLeadingZeros(String sql, String type) {
        String wider = ONLY_FRACTION.matcher(type).replaceAll(decimal -> {
            int scale = Integer.parseInt(decimal.group(1));
            return scale < SqlType.MAX_PRECISION ? "DECIMAL(" + (scale + 1) + "," + scale + ")" : "VARCHAR";
        });
        return wider.equals(type) ? sql : "cast(" + sql + " as " + wider + ")";
    }

    private FileColumn nanoseconds(String name, SqlType.Kind kind, String sql) {
        return new FileColumn(
                name,
                SqlType.of(kind),
                sql,
                new FileColumn.Nanoseconds(
                        "epoch_ns(" + sql + ") % 1000 <> 0", intake.dialect().cast(sql, SqlType.TEXT)));
    }
}
