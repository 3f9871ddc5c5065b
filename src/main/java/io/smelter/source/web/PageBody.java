package io.smelter.source.web;

import io.smelter.project.BodyTemplate.Value;
import io.smelter.project.JsonPath;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.JsonRecord;
import io.smelter.source.json.RecordSyntax;
import io.smelter.source.record.Field;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** What paging needs to know of a page's body. No method holds the page in memory. */
interface PageBody {
    /** The key in an {@link #envelope} of the link whose {@code rel} is {@code next}. */
    String NEXT_LINK = "rel=next";

    int MAX_ENVELOPE_VALUES = 1000;
    int MAX_ENVELOPE_TEXT = 10_000;

    /**
     * The number of records in a page, and a fingerprint that reveals a repeated page.
     *
     * @param isNull whether the page has null in place of its records, which may mean none, or an error
     */
    record Records(long count, String fingerprint, boolean isNull) {}

    /** Counts the records, and passes on a hash of each if the format tells them apart. Gives nothing if it has no place for them. */
    Optional<Records> records(Consumer<String> hashes);

    /** Gives the value at a path: nothing if the page lacks the path, and empty text for null. */
    default Optional<Value> at(JsonPath path) {
        return Optional.empty();
    }

    default Optional<Value> inLastRecord(JsonPath path, Session cancellable) {
        return Optional.empty();
    }

    static Optional<Value> inLastRecord(RecordSyntax syntax, DataFile file, JsonPath path, Session cancellable) {
        List<JsonRecord> last = new ArrayList<>();
        syntax.records(file).forEach(cancellable, record -> {
            last.clear();
            last.add(record);
        });
        return last.stream()
                .findFirst()
                .flatMap(record -> syntax.valueAt(record.tree(), path))
                .filter(field -> field.kind() != Field.Kind.JSON)
                .map(field -> new Value(field.text(), field.kind() == Field.Kind.NUMBER));
    }

    /** Gives those of the values around the records that {@link PageSigns} looks at, by their paths. */
    default Map<String, String> envelope() {
        return Map.of();
    }
}
