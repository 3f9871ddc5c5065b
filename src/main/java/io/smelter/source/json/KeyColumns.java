package io.smelter.source.json;

import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.JsonPath;
import io.smelter.project.Rules;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.input.Limits;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a batch's columns each key of a row fills. Most rows have the same keys, so the answers are cached.
 *
 * <ol>
 *   <li>A key that a column's {@code from} names fills that column. One that a path such as {@code $.id} reads is left to
 *       the path.
 *   <li>Any other key gets a column of its plain name. Twins, such as {@code t} and {@code T}, get {@code t} and
 *       {@code T_2}, whatever their order, and keep those from load to load.
 *   <li>If a declared column has that name, the key fills it only in a record from before it was renamed.
 * </ol>
 */
final class KeyColumns {
    private static final int MAX_CACHED_KEYS = 100_000;

    /** A column's {@code from}: as it is written, and as the batch calls it. */
    record Source(String text, String name, Optional<JsonPath> path) {}

    /** A column of the batch, and the position of its value among the row's keys. */
    record Filled(int key, String name, @Nullable SqlType type) {}

    /** The columns that a row's keys fill, their names in lower case, and the paths that are left to follow. */
    record Plan(List<Filled> columns, Set<String> names, List<Source> paths) {}

    private final Rules rules;
    private final List<Source> sources;
    private final List<String> loadedColumns;
    private final boolean raw;
    private final RecordSyntax syntax;
    private final KeyLookup lookup;
    private final KeyFindings findings;
    private final Function<String, @Nullable SqlType> types;
    private final Map<String, String> nameOfTwin = new HashMap<>();
    private final Set<String> displaced = new LinkedHashSet<>();
    private final Map<List<String>, Plan> plans = new HashMap<>();
    private int cachedKeys;
    private int plannedFindings;

    KeyColumns(
            Rules rules,
            List<Source> sources,
            List<String> loadedColumns,
            boolean raw,
            RecordSyntax syntax,
            KeyLookup lookup,
            KeyFindings findings,
            Function<String, @Nullable SqlType> types) {
        this.rules = rules;
        this.sources = sources;
        this.loadedColumns = loadedColumns;
        this.raw = raw;
        this.syntax = syntax;
        this.lookup = lookup;
        this.findings = findings;
        this.types = types;
    }

    /** Gives the keys that were not loaded, because a declared column has their name and another {@code from}. */
    Set<String> displaced() {
        return displaced;
    }

    Plan of(List<String> keys) {
        if (plannedFindings != findings.size() || cachedKeys > MAX_CACHED_KEYS) {
            plannedFindings = findings.size();
            cachedKeys = 0;
            plans.clear();
        }
        return plans.computeIfAbsent(keys, this::plan);
    }

    private Plan plan(List<String> keys) {
        cachedKeys += keys.size();
        Map<String, List<String>> alike = keys.stream().collect(Collectors.groupingBy(lookup::looseName));
        alike.values().stream()
                .filter(twins -> twins.size() > 1)
                .forEach(twins -> lookup.noteTwin(KeyLookup.TOP, twins.get(0)));
        Function<String, Optional<String>> find =
                name -> lookup.find(alike.getOrDefault(lookup.looseName(name), List.of()), name, KeyLookup.TOP);
        Map<String, List<String>> declared = new HashMap<>();
        Set<String> filled = new HashSet<>();
        List<Source> paths = new ArrayList<>();
        for (Source source : sources) {
            Optional<String> key = raw && source.text().equalsIgnoreCase(FileOptions.PAYLOAD)
                    ? Optional.empty()
                    : find.apply(source.text());
            if (key.isPresent()) {
                filled.add(source.name());
                declared.computeIfAbsent(key.get(), any -> new ArrayList<>())
                        .add(key.get().equalsIgnoreCase(source.name()) ? key.get() : source.name());
            } else if (source.path().isPresent()) {
                paths.add(source);
                List<JsonPath.Step> steps = source.path().get().steps();
                if (steps.size() == 1 && steps.get(0) instanceof JsonPath.Key only) {
                    find.apply(only.name()).ifPresent(taken -> declared.putIfAbsent(taken, new ArrayList<>()));
                }
            }
        }
        // Lower case sorts first, so that it gets the name without a number.
        keys.stream()
                .filter(key -> !raw && !declared.containsKey(key) && lookup.hasTwin(KeyLookup.TOP, key))
                .sorted(Comparator.reverseOrder())
                .filter(key -> !nameOfTwin.containsKey(key))
                .forEachOrdered(key ->
                        nameOfTwin.put(key, freeName(key, alike.getOrDefault(lookup.looseName(key), List.of()))));
        List<Filled> columns = new ArrayList<>();
        Set<String> names = new HashSet<>();
        for (int i = 0; i < keys.size(); i++) {
            String key = keys.get(i);
            for (String name :
                    declared.containsKey(key) ? declared.get(key) : raw ? List.<String>of() : undeclared(key, filled)) {
                if (!names.add(fold(name))) {
                    throw new Failure(
                            ErrorCode.DUPLICATE_COLUMN,
                            "Two keys would fill the column '{}'. Declare a column with from: {}",
                            name,
                            YamlText.value(key));
                }
                columns.add(new Filled(i, name, types.apply(name)));
            }
        }
        return new Plan(columns, names, paths);
    }

    private List<String> undeclared(String key, Set<String> filled) {
        String name = nameOfTwin.getOrDefault(key, syntax.plainName(key));
        Optional<String> from = rules.column(name).map(ColumnRule::from);
        if (from.isEmpty() || from.get().equalsIgnoreCase(name)) {
            findings.noteFilled(key, name);
            return List.of(name);
        }
        if (!filled.contains(from.get())
                && sources.stream()
                        .anyMatch(source -> source.name().equals(from.get())
                                && source.path().isEmpty())) {
            // This record is from before the column was renamed.
            return List.of(from.get());
        }
        displaced.add(name);
        return List.of();
    }

    /** Names a twin's column. The definition may declare the numbered name, except beside a mask, which that could evade. */
    private String freeName(String key, List<String> twins) {
        if (nameOfTwin.size() > Limits.COLUMNS) {
            throw new Failure(
                    ErrorCode.TOO_LARGE,
                    "The records have more than {} different columns, which is the limit. They can land whole, with raw: true.",
                    Limits.COLUMNS);
        }
        List<String> columns = Stream.concat(
                        loadedColumns.stream(), rules.columns().stream().map(ColumnRule::name))
                .toList();
        Predicate<String> isNumbered =
                Pattern.compile(Pattern.quote(key) + "_\\d+").asMatchPredicate();
        Predicate<String> isOwn = name -> rules.column(name)
                .map(column -> isNumbered.test(name)
                        && column.from().equals(name)
                        && rules.masks().isEmpty())
                .orElseGet(() -> findings.wasFilled(key, name)
                        || (name.equals(key) && twins.stream().noneMatch(twin -> findings.wasFilled(twin, name))));
        return columns.stream()
                .filter(name -> isOwn.test(name) && !Names.contains(nameOfTwin.values(), name))
                .findFirst()
                .orElseGet(() -> {
                    String name = key;
                    for (int n = 2; isTaken(name, columns); n++) {
                        name = key + "_" + n;
                    }
                    return name;
                });
    }

    private boolean isTaken(String name, List<String> columns) {
        return Names.contains(columns, name)
                || Names.contains(nameOfTwin.values(), name)
                || sources.stream().anyMatch(source -> source.name().equalsIgnoreCase(name));
    }
}
