package io.smelter.source;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Carries the values that a source has sent and that their column's type cannot hold, such as an infinite date, as far as
 * the column rules.
 *
 * <p>The source leaves such a value null, and puts its text into a JSON object in {@link #CARRIER}. The object's keys number
 * the {@link Kind}s that the load has seen. So every batch has the same columns, and a load that has seen none runs no more
 * SQL than it would without them.
 */
public final class InvalidValues {
    /** This trace column is free until a row is rejected. */
    public static final String CARRIER = Trace.RECORD;

    /** A column of the source, and what is wrong with some of its values. */
    public record Kind(Column column, String reason) {}

    private final Map<Kind, String> keys = new LinkedHashMap<>();

    /** Gives the carrier's value for a row that has these texts. */
    public String pack(Map<Kind, String> texts) {
        ObjectNode packed = JsonNodeFactory.instance.objectNode();
        texts.forEach((kind, text) -> packed.put(keys.computeIfAbsent(kind, first -> "v" + keys.size()), text));
        return packed.toString();
    }

    /** Gives the batch with a text column beside its own for each kind. The batch must be in intake. */
    public Batch unpack(Batch batch) {
        if (keys.isEmpty()) {
            return batch;
        }
        String texts = keys.values().stream()
                .map(key -> "json_extract_string(%s, '%s') as %s%2$s".formatted(CARRIER, key, Trace.PREFIX))
                .collect(joining(", "));
        return batch.map(
                query -> query.select("t.*, " + texts).select("* replace (null::varchar as " + CARRIER + ")"),
                batch.columns());
    }

    /** Gives, by reason, the SQL for a column's invalid values in an unpacked batch. Each is null in all other rows. */
    public Map<String, String> byReason(Column column) {
        Map<String, String> texts = new LinkedHashMap<>();
        keys.forEach((kind, key) -> {
            if (kind.column().name().equals(column.name())) {
                texts.put(kind.reason(), Trace.PREFIX + key);
            }
        });
        return texts;
    }

    /** Gives the SQL for a column's invalid value, whatever the reason, if the column has had any. */
    public Optional<String> text(Column column) {
        return byReason(column).values().stream().reduce((one, other) -> "coalesce(" + one + ", " + other + ")");
    }

    /**
     * Says whether a column's invalid values came as another type than this, which may then hold them. It asks the kinds,
     * because intake may have received the column as text.
     */
    public boolean cameAsOtherThan(Column column, SqlType type) {
        return keys.keySet().stream()
                .map(Kind::column)
                .anyMatch(own -> own.name().equals(column.name())
                        && !own.type().isText()
                        && !own.type().equals(type));
    }
}
