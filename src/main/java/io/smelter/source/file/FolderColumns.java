package io.smelter.source.file;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.ErrorCode;
import io.smelter.error.PlacedFailure;
import io.smelter.project.ColumnRule;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.input.DataFile;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns that folders named like {@code year=2025} give to the files below them, as Hive, Spark and DuckDB write them.
 * They are text. Where a file has such a column too, its own values win.
 *
 * @param names those of all the table's files, present or loaded, so that they do not depend on which are read now
 */
public record FolderColumns(List<String> names) {
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    private static final String PATH = Trace.PREFIX + "path";

    /** The files that are {@code read} may be in no set, as the entries of a zip from a URL or a push are not. */
    static FolderColumns of(FileSet files, List<DataFile> read) {
        Map<String, String> names = new LinkedHashMap<>();
        Stream.concat(
                        Stream.concat(files.loaded().stream(), files.present().values().stream())
                                .map(LoadedFile::name),
                        read.stream().map(DataFile::name))
                .flatMap(path -> valuesIn(path).keySet().stream())
                .forEach(name -> names.putIfAbsent(fold(name), name));
        return new FolderColumns(List.copyOf(names.values()));
    }

    /** Refuses a mask on a folder's column, since paths are stored and shown as they are. */
    void requireUnmasked(Table table) {
        for (ColumnRule column : table.rules().columns()) {
            if (column.mask() != null && Names.contains(names, column.from())) {
                throw new PlacedFailure(
                        table.place(),
                        ErrorCode.UNMASKED_VALUES,
                        "'{}' has a mask, but its values are in the names of folders, and the paths of files are stored and shown"
                                + " unmasked. Keep the values in the files only, or remove the mask.",
                        safe(column.name()));
            }
        }
    }

    /** Gives the names and values in a file's path, outermost first. An empty value stands for null. */
    public static Map<String, String> valuesIn(String path) {
        Map<String, String> values = new LinkedHashMap<>();
        for (String folder : path.substring(0, path.lastIndexOf('/') + 1).split("/", -1)) {
            int equals = folder.indexOf('=');
            if (equals > 0 && !ZipArchive.isZipName(folder)) {
                String value = folder.substring(equals + 1);
                values.put(decoded(folder.substring(0, equals)), value.equals(NULL_VALUE) ? "" : decoded(value));
            }
        }
        return values;
    }

    /** Decodes escapes such as %2F. A name with any other percent sign was not escaped, and is taken as it is. */
    private static String decoded(String text) {
        try {
            String decoded = URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
            return decoded.contains("\uFFFD") || decoded.contains("\0") ? text : decoded;
        } catch (IllegalArgumentException e) {
            return text;
        }
    }

    /** Joins each row to its file's values. */
    Batch addTo(Batch batch, List<DataFile> files) {
        if (names.isEmpty()) {
            return batch;
        }
        Dialect dialect = batch.session().dialect();
        String join = "left join (values %s) folders(%s%s) on %s = %2$s"
                .formatted(
                        files.stream().map(file -> row(file, dialect)).collect(joining(", ")),
                        PATH,
                        IntStream.range(0, names.size())
                                .mapToObj(i -> ", " + PATH + i)
                                .collect(joining()),
                        Trace.FILE);
        List<Column> columns = new ArrayList<>(batch.columns());
        columns.replaceAll(column ->
                holdsFolderValues(column, batch, join) ? column : dialect.column(column.name(), SqlType.TEXT));
        names.stream()
                .filter(name -> Column.find(batch.columns(), name).isEmpty())
                .forEach(name -> columns.add(dialect.column(name, SqlType.TEXT)));
        String selectList = Stream.concat(
                        columns.stream().map(column -> value(column, batch) + " as " + column.quoted()),
                        Trace.ALL.stream())
                .collect(joining(", "));
        Map<String, TextShape> shapes = new HashMap<>(batch.shapes());
        shapes.replaceAll(
                (name, shape) -> Names.contains(names, name) ? TextShape.unknown(shape.mayBeEuropean()) : shape);
        return batch.map(query -> query.select(selectList, join), columns).withShapes(shapes);
    }

    /** Says whether a column's own type holds, exactly, each folder's value that fills one of its nulls. */
    private boolean holdsFolderValues(Column column, Batch batch, String join) {
        if (!Names.contains(names, column.name()) || column.type().isText()) {
            return true;
        }
        String typed = "try_cast(%s as %s)".formatted(folderValue(column), column.nativeType());
        String isExact = column.type().isNumber()
                ? typed + " = try_cast(" + folderValue(column) + " as double)"
                : typed + "::varchar = " + folderValue(column);
        return !batch.session()
                .exists(batch.traced()
                        .select(
                                "1",
                                "%s where %s is null and %s is null and %s is not null and (%s) is not true"
                                        .formatted(join, Trace.REASON, column.quoted(), folderValue(column), isExact)));
    }

    private String folderValue(Column column) {
        return PATH + names.stream().map(Names::fold).toList().indexOf(fold(column.name()));
    }

    private String value(Column column, Batch batch) {
        if (!Names.contains(names, column.name())) {
            return column.quoted();
        }
        return Column.find(batch.columns(), column.name()).isPresent()
                ? "coalesce(cast(%s as %3$s), try_cast(%2$s as %3$s))"
                        .formatted(column.quoted(), folderValue(column), column.nativeType())
                : folderValue(column);
    }

    private String row(DataFile file, Dialect dialect) {
        Map<String, String> values = new HashMap<>();
        valuesIn(file.name()).forEach((name, value) -> values.put(fold(name), value));
        return names.stream()
                .map(name -> values.getOrDefault(fold(name), ""))
                .map(value -> ", " + (value.isEmpty() ? "null::varchar" : dialect.text(value)))
                .collect(joining("", "(" + dialect.text(file.name()), ")"));
    }
}
