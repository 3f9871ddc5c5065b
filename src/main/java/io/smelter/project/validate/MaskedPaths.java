package io.smelter.project.validate;

import static io.smelter.sql.Names.fold;

import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.JsonPath;
import io.smelter.project.Source;
import io.smelter.project.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a column without a mask that would show what another column masks.
 *
 * <p>Each column is resolved to all the places in a record that it may read, as paths from the record's top. Two columns
 * overlap if a path of one starts with a path of the other: one value then contains the other, or they are the same.
 */
public final class MaskedPaths {
    private static final List<JsonPath.Step> WHOLE_RECORD = List.of();

    private final Table table;
    private final @Nullable Set<String> outerKeys;
    private final UnaryOperator<String> asJsonPath;

    private MaskedPaths(Table table, @Nullable Set<String> outerKeys, UnaryOperator<String> asJsonPath) {
        this.asJsonPath = asJsonPath;
        this.table = table;
        this.outerKeys = outerKeys;
    }

    /** Checks from the definition alone. Under {@code explode}, it takes {@code $.id} for a key of the outer record. */
    static MaskedPaths of(Table table) {
        return new MaskedPaths(table, null, UnaryOperator.identity());
    }

    /**
     * Checks a table whose files are at hand.
     *
     * @param outerKeys under {@code explode}, the outer records' keys in lower case; other keys are read from the elements
     * @param asJsonPath rewrites a path of the files' format
     */
    public static MaskedPaths of(Table table, Set<String> outerKeys, UnaryOperator<String> asJsonPath) {
        return new MaskedPaths(table, outerKeys, asJsonPath);
    }

    /** Gives an error message about the first column that would expose a masked value. */
    public Optional<String> exposure() {
        List<ColumnRule> columns = table.rules().columns();
        String hint = explode().isPresent() ? " With 'explode', write a key of the outer record as $.KEY." : "";
        return columns.stream()
                .filter(masked -> masked.mask() != null)
                .flatMap(masked -> columns.stream()
                        .filter(clear -> clear.mask() == null && shows(clear, masked))
                        .map(clear -> "'" + clear.name() + "' would show what '" + masked.name()
                                + "' masks. Give it a mask too, or remove it." + hint))
                .findFirst();
    }

    private boolean shows(ColumnRule clear, ColumnRule masked) {
        return paths(clear)
                .anyMatch(shown -> paths(masked)
                        .anyMatch(hidden -> (startsWith(hidden, shown) && !leavesOut(clear, hidden))
                                || (startsWith(shown, hidden) && hidesItsParts(masked, hidden))));
    }

    /**
     * A mask on the whole record leaves its declared parts readable. The exploded array's name stands for elements that
     * are no objects, and so have no parts.
     */
    private boolean hidesItsParts(ColumnRule masked, List<JsonPath.Step> hidden) {
        boolean isPlainElement = explode()
                .filter(array -> isOneKey(masked.from()) && array.size() == 1 && startsWith(array, hidden))
                .isPresent();
        return !hidden.equals(WHOLE_RECORD) && !masked.from().equals("$") && !isPlainElement;
    }

    private Optional<List<JsonPath.Step>> explode() {
        return table.source() instanceof Source.Files files && !files.options().raw()
                ? Optional.ofNullable(files.options().explode())
                        .map(array -> steps(fold(asJsonPath.apply(array.text()))))
                : Optional.empty();
    }

    private Stream<List<JsonPath.Step>> paths(ColumnRule column) {
        if (!(table.source() instanceof Source.Files files) || column.isFileName()) {
            return Stream.of(List.of(new JsonPath.Key(fold(column.from()))));
        }
        // A file from before a column was renamed has the value under the column's own name.
        boolean mayBeRenamed = isFlat(files) || isOneKey(column.from());
        return Stream.concat(Stream.of(column.from()), mayBeRenamed ? Stream.of(column.name()) : Stream.empty())
                .flatMap(from -> paths(fold(asJsonPath.apply(from)), files));
    }

    private Stream<List<JsonPath.Step>> paths(String from, Source.Files files) {
        FileOptions options = files.options();
        if (isFlat(files)) {
            return Stream.of(List.of(new JsonPath.Key(from)));
        }
        if (options.raw() && from.equals(FileOptions.PAYLOAD)) {
            return Stream.of(WHOLE_RECORD);
        }
        List<JsonPath.Step> path = steps(from);
        return explode().map(array -> exploded(from, path, array)).orElseGet(() -> Stream.of(path));
    }

    /** All elements of the array count as one place, which has the array's own path. */
    private Stream<List<JsonPath.Step>> exploded(String from, List<JsonPath.Step> path, List<JsonPath.Step> array) {
        if (path.isEmpty()) {
            return Stream.of(array);
        }
        if (startsWith(path, array)) {
            List<JsonPath.Step> inElement = path.subList(array.size(), path.size());
            boolean picksElement = inElement.size() > 1 && inElement.get(0) instanceof JsonPath.Index;
            return picksElement
                    ? Stream.of(path, join(array, inElement.subList(1, inElement.size())))
                    : Stream.of(path);
        }
        boolean isOuter = outerKeys == null
                ? from.startsWith("$")
                : path.get(0) instanceof JsonPath.Key key && outerKeys.contains(key.name());
        return isOuter ? Stream.of(path) : Stream.of(path, join(array, path));
    }

    /** The outer record's key that holds the exploded array is stored without that array. */
    private boolean leavesOut(ColumnRule clear, List<JsonPath.Step> hidden) {
        return explode()
                .filter(array -> array.size() > 1 && array.stream().allMatch(JsonPath.Key.class::isInstance))
                .filter(array ->
                        startsWith(array, List.of(new JsonPath.Key(clear.from()))) && startsWith(hidden, array))
                .isPresent();
    }

    private static boolean isFlat(Source.Files files) {
        return Optional.ofNullable(files.options().format())
                .or(() -> files instanceof Source.File file ? Format.ofFileName(file.glob()) : Optional.empty())
                .filter(List.of(Format.CSV, Format.TSV, Format.XLSX, Format.XLS, Format.HTML)::contains)
                .isPresent();
    }

    private static boolean isOneKey(String from) {
        return steps(from).equals(List.of(new JsonPath.Key(from)));
    }

    /** A key that looks like a path is split too, since {@code a.b} reads the key "a.b" where a record has one. */
    private static List<JsonPath.Step> steps(String from) {
        List<JsonPath.Step> steps = new ArrayList<>();
        for (JsonPath.Step step : JsonPath.parse(from).map(JsonPath::steps).orElse(List.of(new JsonPath.Key(from)))) {
            steps.addAll(
                    step instanceof JsonPath.Key key && !key.name().equals(from) ? steps(key.name()) : List.of(step));
        }
        return steps;
    }

    private static List<JsonPath.Step> join(List<JsonPath.Step> first, List<JsonPath.Step> rest) {
        return Stream.concat(first.stream(), rest.stream()).toList();
    }

    private static boolean startsWith(List<JsonPath.Step> path, List<JsonPath.Step> start) {
        return start.size() <= path.size()
                && IntStream.range(0, start.size()).allMatch(i -> mayBeSame(path.get(i), start.get(i)));
    }

    /** In Parquet, a key that is a number picks from a list, and a position picks from a map. */
    private static boolean mayBeSame(JsonPath.Step one, JsonPath.Step other) {
        if (one instanceof JsonPath.Key key && other instanceof JsonPath.Key otherKey) {
            return key.name().equalsIgnoreCase(otherKey.name());
        }
        return one.equals(other)
                || Stream.of(one, other)
                        .anyMatch(step ->
                                step instanceof JsonPath.Key key && key.name().matches("\\s*[+-]?\\d+\\s*"));
    }
}
