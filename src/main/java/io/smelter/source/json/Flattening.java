package io.smelter.source.json;

import static io.smelter.sql.Names.fold;

import com.fasterxml.jackson.databind.JsonNode;
import io.smelter.project.FileOptions;
import io.smelter.project.JsonPath;
import io.smelter.project.Rules;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.Field;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRow;
import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of nested records: a column for each key, and one for each path that a column's {@code from} names. How one
 * record is read can depend on the {@link KeyFindings} of another, so a pass that adds a finding has to be repeated.
 */
public final class Flattening {
    private final Rules rules;
    private final boolean raw;
    private final RecordSyntax syntax;
    private final KeyFindings findings;
    private final List<KeyColumns.Source> sources;
    private final KeyLookup lookup;
    private final KeyColumns keyColumns;
    private final Map<String, Optional<SqlType>> types = new HashMap<>();
    private final ColumnProfiles profiles;
    private final Optional<Explosion> explosion;

    Flattening(
            FileOptions options, RecordSyntax syntax, List<DataFile> files, ReadRequest request, Workspace workspace) {
        Rules written = request.table().rules();
        this.rules = written.withDistinctSources();
        this.raw = options.raw();
        this.syntax = syntax;
        this.findings = new KeyFindings(
                Objects.requireNonNullElse(workspace.observations().before().jsonKeys(), Set.of()));
        this.profiles = new ColumnProfiles(request.table(), rules, workspace);
        this.sources = written.columns().stream()
                .filter(column -> !column.isFileName())
                .map(column -> new KeyColumns.Source(
                        column.from(),
                        rules.sourceName(column.name()),
                        syntax.path(column.from())
                                .filter(path -> !path.steps().equals(List.of(new JsonPath.Key(path.text()))))))
                .distinct()
                .toList();
        this.lookup = new KeyLookup(
                syntax,
                findings,
                sources.stream()
                        .flatMap(source -> Stream.concat(
                                Stream.of(List.<JsonPath.Step>of(new JsonPath.Key(source.text()))),
                                source.path().map(JsonPath::steps).stream())));
        this.keyColumns =
                new KeyColumns(rules, sources, request.loadedColumns(), raw, syntax, lookup, findings, this::type);
        this.explosion = Optional.ofNullable(options.explode())
                .map(path -> Explosion.of(
                        syntax.path(path.text()).orElse(path),
                        files.stream().map(syntax::records).toList(),
                        lookup,
                        workspace.load()));
    }

    /** Gives the table's rules, with each {@code from} as the batch calls it. */
    public Rules rules() {
        return rules;
    }

    KeyFindings findings() {
        return findings;
    }

    Optional<Explosion> explosion() {
        return explosion;
    }

    Set<String> displaced() {
        return keyColumns.displaced();
    }

    private @Nullable SqlType type(String column) {
        // Only a syntax without arrays of its own needs the type, and asking for it costs a search.
        return syntax.arraysAreRepeats()
                ? types.computeIfAbsent(column, profiles::targetType).orElse(null)
                : null;
    }

    /** Says whether each of these keys is simply the column of its name. */
    public boolean leavesAsTheyAre(List<String> keys) {
        return !raw
                && explosion.isEmpty()
                && sources.stream().allMatch(source -> source.path().isEmpty())
                && keyColumns.of(keys).columns().stream()
                        .map(KeyColumns.Filled::name)
                        .toList()
                        .equals(keys);
    }

    /** Gives a file's rows, and reports each valid row's keys in lower case: the loaded ones, and their siblings. */
    FileContents<FileRow> rows(DataFile file, @Nullable Consumer<Set<String>> keysOfRow) {
        FileContents<JsonRecord> records = syntax.records(file);
        return explosion.isPresent()
                ? records.flatMap(record -> exploded(record, explosion.get(), keysOfRow))
                : records.map(record -> rejection(record)
                        .orElseGet(() -> row(
                                record,
                                syntax.entries(record.tree(), findings),
                                steps -> lookup.at(record.tree(), steps),
                                keysOfRow)));
    }

    private Optional<FileRow> rejection(JsonRecord record) {
        JsonNode tree = record.tree();
        if (record.rejectReason() != null) {
            // A key that the definition does not name may be a value that is to be masked.
            return Optional.of(record.rejected(
                    rules.masks().isEmpty()
                            ? record.rejectReason().text()
                            : record.rejectReason().withoutData()));
        }
        return raw
                        || tree.isObject()
                        || (tree.isArray()
                                && sources.stream()
                                        .anyMatch(source -> source.path().isPresent()))
                ? Optional.empty()
                : Optional.of(record.rejected("is not a JSON object"));
    }

    private Stream<FileRow> exploded(JsonRecord record, Explosion nested, @Nullable Consumer<Set<String>> keysOfRow) {
        Optional<FileRow> rejection = rejection(record);
        if (rejection.isPresent()) {
            return rejection.stream();
        }
        JsonNode tree = record.tree();
        JsonNode array = lookup.asArray(lookup.at(tree, nested.path().steps()));
        if (!array.isArray() && !array.isNull() && !array.isMissingNode()) {
            return Stream.of(record.rejected("has no array at '" + nested.path() + "', which 'explode' names"));
        }
        Collection<Map.Entry<String, JsonNode>> outer = syntax.entries(nested.withoutArray(tree), findings);
        return nested.elements(array)
                .map(element -> row(
                        record,
                        nested.entries(outer, element, syntax.entries(element, findings)),
                        steps -> steps.isEmpty() ? element : nested.at(tree, element, steps),
                        keysOfRow));
    }

    private FileRow row(
            JsonRecord record,
            Collection<Map.Entry<String, JsonNode>> entries,
            Function<List<JsonPath.Step>, JsonNode> valueAt,
            @Nullable Consumer<Set<String>> keysOfRow) {
        List<String> keys = new ArrayList<>(entries.size());
        List<JsonNode> values = new ArrayList<>(entries.size());
        for (Map.Entry<String, JsonNode> entry : entries) {
            keys.add(entry.getKey());
            values.add(entry.getValue());
        }
        KeyColumns.Plan plan = keyColumns.of(keys);
        List<Field> fields =
                new ArrayList<>(plan.columns().size() + plan.paths().size());
        for (KeyColumns.Filled column : plan.columns()) {
            fields.add(syntax.field(column.name(), values.get(column.key()), column.type(), findings));
        }
        for (KeyColumns.Source source : plan.paths()) {
            JsonNode value = valueAt.apply(source.path().orElseThrow().steps());
            if (!value.isMissingNode()) {
                fields.add(syntax.field(source.name(), value, type(source.name()), findings));
            }
        }
        if (raw) {
            fields.add(new Field(
                    FileOptions.PAYLOAD, Field.Kind.JSON, record.tree().toString()));
        }
        for (Field field : fields) {
            if (field.kind() == Field.Kind.ERROR) {
                return record.rejected(field.text());
            }
        }
        if (keysOfRow != null) {
            keysOfRow.accept(
                    raw || !plan.paths().isEmpty() ? keys(record, fields, plan.paths(), valueAt) : plan.names());
        }
        return new FileRow.Valid(record.place(), fields);
    }

    private Set<String> keys(
            JsonRecord record,
            List<Field> loaded,
            List<KeyColumns.Source> paths,
            Function<List<JsonPath.Step>, JsonNode> valueAt) {
        Set<String> keys = new HashSet<>();
        loaded.forEach(field -> keys.add(fold(field.name())));
        if (raw) {
            JsonTrees.keys(record.tree()).forEach(key -> keys.add(fold(key)));
        }
        Set<String> siblings = new HashSet<>();
        for (KeyColumns.Source source : paths) {
            List<JsonPath.Step> steps = source.path().orElseThrow().steps();
            String prefix = "";
            for (int depth = 1; depth < steps.size(); depth++) {
                String within =
                        prefix + (steps.get(depth - 1) instanceof JsonPath.Key key ? fold(key.name()) : "[]") + ".";
                JsonNode parent = valueAt.apply(steps.subList(0, depth));
                JsonTrees.keys(parent).forEach(key -> siblings.add(within + lookup.looseName(key)));
                // Under a null, or past the end of an array, a value is null and no key is gone.
                if (parent.isNull()
                        || (steps.get(depth) instanceof JsonPath.Index index
                                && lookup.asArray(parent).isArray()
                                && index.position() >= lookup.asArray(parent).size())) {
                    keys.add(fold(source.name()));
                }
                prefix = within;
            }
        }
        // A twin's name in lower case must not pass for a column's key that the record lacks.
        paths.forEach(source -> siblings.remove(fold(source.name())));
        keys.addAll(siblings);
        return keys;
    }
}
