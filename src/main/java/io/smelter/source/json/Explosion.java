package io.smelter.source.json;

import static io.smelter.error.Message.safe;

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
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes a record of each element of a nested array, with the element's keys beside those of the outer record.
 *
 * @param name what columns call the array
 * @param outerKeys the loose names of all outer records' keys, so that a column means the same in every row
 */
record Explosion(JsonPath path, String name, Set<String> outerKeys, KeyLookup lookup) {
    static Explosion of(JsonPath path, List<FileContents<JsonRecord>> files, KeyLookup lookup, Session cancellable) {
        Set<String> keys = new LinkedHashSet<>();
        AtomicBoolean found = new AtomicBoolean();
        files.forEach(records -> records.forEach(cancellable, record -> {
            JsonTrees.keys(record.tree())
                    .filter(key -> keys.size() <= Limits.COLUMNS)
                    .forEach(key -> keys.add(lookup.looseName(key)));
            found.compareAndSet(false, hasPlaceFor(path.steps(), record.tree(), lookup));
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
        return new Explosion(path, path.text().replaceFirst("^\\$\\.", "").replace('/', '.'), keys, lookup);
    }

    /** Says whether the record has the array. XML has no empty array, so there its empty parent counts. */
    private static boolean hasPlaceFor(List<JsonPath.Step> steps, JsonNode record, KeyLookup lookup) {
        if (!lookup.at(record, steps).isMissingNode()) {
            return true;
        }
        JsonNode parent = lookup.at(record, steps.subList(0, steps.size() - 1));
        return parent.isTextual()
                && parent.textValue().isBlank()
                && lookup.asArray(parent).isArray();
    }

    /** Gives the elements. A record without any still gives one row, so that it is not lost. */
    Stream<JsonNode> elements(JsonNode array) {
        return array.isEmpty() ? Stream.of(MissingNode.getInstance()) : array.valueStream();
    }

    /** Gives the entries of the element's row. A key that outer records have too is named by its path. */
    List<Map.Entry<String, JsonNode>> entries(
            Collection<Map.Entry<String, JsonNode>> outer,
            JsonNode element,
            Collection<Map.Entry<String, JsonNode>> inner) {
        List<Map.Entry<String, JsonNode>> entries = new ArrayList<>(outer);
        for (Map.Entry<String, JsonNode> entry : inner) {
            String key = entry.getKey();
            if (key.equals(RecordSyntax.TEXT) && lookup.asArray(element).isArray()) {
                entries.add(Map.entry(name, entry.getValue()));
            } else {
                entries.add(isOuter(key) ? Map.entry(qualified(key), entry.getValue()) : entry);
            }
        }
        if (!element.isObject() && !element.isMissingNode()) {
            entries.add(Map.entry(name, element));
        }
        return entries;
    }

    /** Says whether outer records have the key or, for an XML attribute such as {@code price.@currency}, its element. */
    boolean isOuter(String key) {
        int attribute = key.indexOf(".@");
        return outerKeys.contains(lookup.looseName(attribute < 0 ? key : key.substring(0, attribute)));
    }

    /** Leaves out the array, which every row would otherwise repeat whole. */
    JsonNode withoutArray(JsonNode record) {
        return without(record, 0);
    }

    private JsonNode without(JsonNode node, int depth) {
        if (!(node instanceof ObjectNode object) || !(path.steps().get(depth) instanceof JsonPath.Key step)) {
            return node;
        }
        ObjectNode copy = object.objectNode().setAll(object);
        lookup.find(
                        object::fieldNames,
                        step.name(),
                        lookup.scopeAfter(path.steps().subList(0, depth)))
                .ifPresent(key -> {
                    JsonNode child = copy.remove(key);
                    if (depth < path.steps().size() - 1) {
                        copy.set(key, without(child, depth + 1));
                    }
                });
        return copy;
    }

    String qualified(String key) {
        return name + "." + key;
    }

    /** Follows a path. One that passes through the exploded array continues in the element. */
    JsonNode at(JsonNode outer, JsonNode element, List<JsonPath.Step> steps) {
        int depth = path.steps().size();
        if (steps.size() >= depth && IntStream.range(0, depth).allMatch(i -> isOnPath(steps.get(i), i))) {
            return lookup.at(element, steps.subList(depth, steps.size()), lookup.scopeAfter(path.steps()));
        }
        return lookup.at(!(steps.get(0) instanceof JsonPath.Key key) || isOuter(key.name()) ? outer : element, steps);
    }

    private boolean isOnPath(JsonPath.Step step, int depth) {
        JsonPath.Step own = path.steps().get(depth);
        return step.equals(own)
                || (step instanceof JsonPath.Key key
                        && own instanceof JsonPath.Key ownKey
                        && lookup.looseName(key.name()).equals(lookup.looseName(ownKey.name()))
                        && !lookup.hasTwin(lookup.scopeAfter(path.steps().subList(0, depth)), key.name()));
    }
}
