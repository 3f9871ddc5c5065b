package io.smelter.source.json;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.smelter.error.ErrorCode;
import io.smelter.project.JsonPath;
import io.smelter.source.input.Limits;
import io.smelter.source.record.FileContents;
import io.smelter.sql.Names;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Makes a record of each element of a nested array, with the element's keys beside those of the outer record.
 *
 * @param outerKeys the keys of all outer records, in lower case, so that a column means the same in every row
 */
record Explosion(JsonPath path, Set<String> outerKeys) {

    static Explosion of(JsonPath path, List<FileContents<JsonRecord>> files, Session cancellable) {
        Set<String> keys = new LinkedHashSet<>();
        AtomicBoolean found = new AtomicBoolean();
        files.forEach(records -> records.forEach(cancellable, record -> {
            JsonTrees.keys(record.tree())
                    .filter(key -> keys.size() <= Limits.COLUMNS)
                    .forEach(key -> keys.add(fold(key)));
            found.compareAndSet(
                    false, !JsonTrees.at(record.tree(), path.steps()).isMissingNode());
        }));
        if (!found.get() && !keys.isEmpty()) {
            throw files.get(0)
                    .file()
                    .failure(
                            0,
                            ErrorCode.COLUMN_MISSING,
                            "No record has '{}', which 'explode' names. They have {}.",
                            safe(path),
                            Names.abridgeQuoted(keys));
        }
        return new Explosion(path, keys);
    }

    /** Gives the elements. A record without any still gives one row, so that it is not lost. */
    Stream<JsonNode> elements(JsonNode array) {
        return array.isEmpty() ? Stream.of(MissingNode.getInstance()) : array.valueStream();
    }

    /** Gives the keys of the element's row. A key that outer records have too is named by its path. */
    List<Map.Entry<String, JsonNode>> keys(JsonNode outer, JsonNode element) {
        List<Map.Entry<String, JsonNode>> keys = new ArrayList<>();
        String array = ((JsonPath.Key) path.steps().get(0)).name();
        outer.properties().stream()
                .filter(entry -> !entry.getKey().equalsIgnoreCase(array))
                .forEach(keys::add);
        if (path.steps().size() > 1
                && !JsonTrees.at(outer, path.steps().subList(0, 1)).isMissingNode()) {
            keys.add(Map.entry(array, without(JsonTrees.at(outer, path.steps().subList(0, 1)), 1)));
        }
        element.properties()
                .forEach(entry -> keys.add(
                        outerKeys.contains(fold(entry.getKey()))
                                ? Map.entry(qualified(entry.getKey()), entry.getValue())
                                : entry));
        if (!element.isObject() && !element.isMissingNode()) {
            keys.add(Map.entry(name(), element));
        }
        return keys;
    }

    /** Leaves out the array, which every row would otherwise repeat whole. */
    private JsonNode without(JsonNode node, int depth) {
        if (!(node instanceof ObjectNode object) || !(path.steps().get(depth) instanceof JsonPath.Key key)) {
            return node;
        }
        String name = JsonTrees.actualKey(object, key.name());
        ObjectNode copy = object.objectNode().setAll(object);
        JsonNode child = copy.remove(name);
        return child == null || depth == path.steps().size() - 1 ? copy : copy.set(name, without(child, depth + 1));
    }

    String qualified(String key) {
        return name() + "." + key;
    }

    private String name() {
        return path.text().replaceFirst("^\\$\\.", "");
    }

    /** Follows a path. One that passes through the exploded array continues in the element. */
    JsonNode at(JsonNode outer, JsonNode element, List<JsonPath.Step> steps) {
        int depth = path.steps().size();
        if (steps.size() >= depth
                && steps.subList(0, depth)
                        .toString()
                        .equalsIgnoreCase(path.steps().toString())) {
            return JsonTrees.at(element, steps.subList(depth, steps.size()));
        }
        boolean isOuter = !(steps.get(0) instanceof JsonPath.Key key) || outerKeys.contains(fold(key.name()));
        return JsonTrees.at(isOuter ? outer : element, steps);
    }
}
