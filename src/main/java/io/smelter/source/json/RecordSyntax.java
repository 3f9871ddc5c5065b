package io.smelter.source.json;

import com.fasterxml.jackson.databind.JsonNode;
import io.smelter.project.JsonPath;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.Field;
import io.smelter.source.record.FileContents;
import io.smelter.sql.SqlType;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a format of nested records is parsed into trees, and how those are addressed. The defaults are JSON's. */
public interface RecordSyntax {
    /** The key of an object's own text, in a format that allows text beside keys. */
    String TEXT = "#text";

    FileContents<JsonRecord> records(DataFile file);

    default Optional<JsonPath> path(String text) {
        return JsonPath.parse(text);
    }

    /** Gives the name by which a key goes while no other key can be mistaken for it. */
    default String plainName(String key) {
        return key;
    }

    /** Rewrites a path as one of JSON that covers all that it may read, for the check of masks. */
    default String maskedPlace(String path) {
        return path;
    }

    /** Says whether an array is a key that repeats, so that a single value counts as an array of one. */
    default boolean arraysAreRepeats() {
        return false;
    }

    /** Gives the value at a path in one record, with no regard to other records. */
    default Optional<Field> valueAt(JsonNode record, JsonPath path) {
        KeyFindings findings = new KeyFindings(Set.of());
        JsonNode value = new KeyLookup(this, findings, Stream.empty())
                .at(record, path(path.text()).orElse(path).steps());
        return value.isMissingNode() ? Optional.empty() : Optional.of(field(path.text(), value, null, findings));
    }

    /** Gives the values of an object that become columns. */
    default Collection<Map.Entry<String, JsonNode>> entries(JsonNode object, KeyFindings findings) {
        return object.properties();
    }

    /**
     * Gives a column's value, or an {@link Field.Kind#ERROR} whose text says why the row is rejected.
     *
     * @param type the type that the definition or the table gives the column
     */
    default Field field(String name, JsonNode value, @Nullable SqlType type, KeyFindings findings) {
        return JsonTrees.field(name, value);
    }
}
