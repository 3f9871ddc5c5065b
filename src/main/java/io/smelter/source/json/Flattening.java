package io.smelter.source.json;

import static io.smelter.sql.Names.fold;

import com.fasterxml.jackson.databind.JsonNode;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.JsonPath;
import io.smelter.project.Rules;
import io.smelter.source.record.Field;
import io.smelter.source.record.FileRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes rows of records: a column for each key, and one for each path that a column's {@code from} names. */
public final class Flattening {
    private final Rules rules;
    private final boolean raw;
    private final @Nullable Explosion explosion;
    private final List<JsonPath> paths;
    private final Set<String> takenByPath = new HashSet<>();
    private final Set<String> displaced = new LinkedHashSet<>();

    Flattening(Rules rules, boolean raw, @Nullable Explosion explosion) {
        this.rules = rules;
        this.raw = raw;
        this.explosion = explosion;
        this.paths = rules.columns().stream()
                .flatMap(column -> JsonPath.parse(column.from()).stream())
                .filter(path -> !path.steps().equals(List.of(new JsonPath.Key(path.text()))))
                .distinct()
                .toList();
        for (JsonPath path : paths) {
            if (path.steps().size() == 1 && path.steps().get(0) instanceof JsonPath.Key key) {
                takenByPath.add(fold(key.name()));
            }
        }
    }

    /** Gives the keys that were not loaded, because a declared column has their name and another {@code from}. */
    Set<String> displaced() {
        return displaced;
    }

    /** Says whether each of these keys is simply the column of its name. */
    public boolean leavesAsTheyAre(List<String> keys) {
        return !raw
                && explosion == null
                && paths.isEmpty()
                && keys.stream()
                        .allMatch(key -> isRead(key) || rules.column(key).isEmpty());
    }

    /** Gives a record's rows, and reports each valid row's keys in lower case: the loaded ones, and their siblings. */
    Stream<FileRow> rows(JsonRecord record, @Nullable Consumer<Set<String>> keysOfRow) {
        JsonNode tree = record.tree();
        if (record.rejectReason() != null) {
            return Stream.of(record.rejected(record.rejectReason()));
        }
        if (raw) {
            List<Map.Entry<String, JsonNode>> declared = tree.properties().stream()
                    .filter(entry -> isRead(entry.getKey()) && !entry.getKey().equalsIgnoreCase(FileOptions.PAYLOAD))
                    .toList();
            return Stream.of(row(record, declared, steps -> JsonTrees.at(tree, steps), keysOfRow));
        }
        if (!tree.isObject() && !(tree.isArray() && !paths.isEmpty())) {
            return Stream.of(record.rejected("is not a JSON object"));
        }
        Explosion nested = explosion;
        if (nested == null) {
            return Stream.of(row(record, tree.properties(), steps -> JsonTrees.at(tree, steps), keysOfRow));
        }
        JsonNode array = JsonTrees.at(tree, nested.path().steps());
        if (!array.isArray() && !array.isNull() && !array.isMissingNode()) {
            return Stream.of(record.rejected("has no array at '" + nested.path() + "', which 'explode' names"));
        }
        return nested.elements(array)
                .map(element -> row(
                        record,
                        nested.keys(tree, element),
                        steps -> steps.isEmpty() ? element : nested.at(tree, element, steps),
                        keysOfRow));
    }

    private FileRow row(
            JsonRecord record,
            Collection<Map.Entry<String, JsonNode>> keys,
            Function<List<JsonPath.Step>, JsonNode> lookUp,
            @Nullable Consumer<Set<String>> keysOfRow) {
        Map<String, Field> fields = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> key : keys) {
            if (fields.put(fold(key.getKey()), JsonTrees.field(key.getKey(), key.getValue())) != null) {
                return record.rejected("has a key twice, in different letter case");
            }
        }
        for (JsonPath path : paths) {
            JsonNode value = lookUp.apply(path.steps());
            if (!value.isMissingNode()) {
                fields.putIfAbsent(fold(path.text()), JsonTrees.field(path.text(), value));
            }
        }
        if (raw) {
            fields.put(
                    FileOptions.PAYLOAD,
                    new Field(
                            FileOptions.PAYLOAD, Field.Kind.JSON, record.tree().toString()));
        }
        List<Field> loaded = new ArrayList<>();
        for (Field field : fields.values()) {
            String name = field.name();
            String from = rules.sourceName(name);
            if (isRead(name) || (rules.column(name).isEmpty() && !takenByPath.contains(fold(name)))) {
                loaded.add(field);
            } else if (isRenamed(from) && !fields.containsKey(fold(from)) && !takenByPath.contains(fold(name))) {
                // This record is from before the column was renamed.
                loaded.add(field.named(from));
            } else if (!takenByPath.contains(fold(name))) {
                displaced.add(name);
            }
        }
        if (keysOfRow != null) {
            keysOfRow.accept(keys(record, loaded, lookUp));
        }
        return new FileRow.Valid(record.place(), loaded);
    }

    private Set<String> keys(JsonRecord record, List<Field> loaded, Function<List<JsonPath.Step>, JsonNode> lookUp) {
        Set<String> keys = new HashSet<>();
        loaded.forEach(field -> keys.add(fold(field.name())));
        if (raw) {
            JsonTrees.keys(record.tree()).forEach(key -> keys.add(fold(key)));
        }
        for (JsonPath path : paths) {
            String prefix = "";
            for (int depth = 1; depth < path.steps().size(); depth++) {
                String within = prefix
                        + (path.steps().get(depth - 1) instanceof JsonPath.Key key ? fold(key.name()) : "[]") + ".";
                JsonNode parent = lookUp.apply(path.steps().subList(0, depth));
                JsonTrees.keys(parent).forEach(key -> keys.add(within + fold(key)));
                // Under a null, or past the end of an array, a value is null and no key is gone.
                if (parent.isNull()
                        || (parent.isArray()
                                && path.steps().get(depth) instanceof JsonPath.Index index
                                && index.position() >= parent.size())) {
                    keys.add(fold(path.text()));
                }
                prefix = within;
            }
        }
        return keys;
    }

    private boolean isRenamed(String from) {
        return !from.equalsIgnoreCase(ColumnRule.FILE)
                && paths.stream().noneMatch(path -> path.text().equals(from));
    }

    private boolean isRead(String key) {
        for (ColumnRule column : rules.columns()) {
            if (column.from().equalsIgnoreCase(key)) {
                return true;
            }
        }
        return false;
    }
}
