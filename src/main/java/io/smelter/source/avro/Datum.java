package io.smelter.source.avro;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.smelter.project.JsonPath;
import io.smelter.sql.Values;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Follows paths in a decoded datum, and writes it as JSON. A record is a {@link Struct}, an array a List, a map a Map,
 * and any other value is null, {@link Invalid} or what {@link Scalar} makes.
 */
final class Datum {
    private static final JsonFactory JSON = new JsonFactory();
    private static final Object REMOVED = new Object();

    /** A record's values, in the order of its fields. */
    static final class Struct {
        private final Schema schema;
        private final @Nullable Object[] values;

        Struct(Schema schema, @Nullable Object[] values) {
            this.schema = schema;
            this.values = values;
        }
    }

    /** A stored value that its own type does not allow, such as a time of 25:00, as text. */
    record Invalid(String text) {}

    private Datum() {}

    /** Finds a record's field by its exact name, or else in another letter case. */
    static Schema.@Nullable Field field(Schema record, String name) {
        Schema.Field exact = record.getField(name);
        return exact != null
                ? exact
                : record.getFields().stream()
                        .filter(field -> field.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElse(null);
    }

    /** Follows the steps, and gives null if they lead nowhere. */
    static @Nullable Object at(@Nullable Object root, List<JsonPath.Step> steps) {
        Object value = root;
        for (int i = 0; i < steps.size(); i++) {
            JsonPath.Step step = steps.get(i);
            if (value instanceof Struct struct && step instanceof JsonPath.Key key) {
                Schema.Field field = field(struct.schema, key.name());
                value = field == null || struct.values[field.pos()] == REMOVED ? null : struct.values[field.pos()];
            } else if (value instanceof Map<?, ?> map && step instanceof JsonPath.Key key) {
                value = map.get(key.name());
            } else if (value instanceof List<?> list
                    && step instanceof JsonPath.Index index
                    && index.position() < list.size()) {
                value = list.get(index.position());
            } else {
                return null;
            }
        }
        return value;
    }

    /** Takes a value out of the record or map that has it. */
    static void remove(@Nullable Object root, List<JsonPath.Step> steps) {
        Object parent = at(root, steps.subList(0, steps.size() - 1));
        if (steps.get(steps.size() - 1) instanceof JsonPath.Key key) {
            if (parent instanceof Struct struct) {
                Optional.ofNullable(field(struct.schema, key.name()))
                        .ifPresent(field -> struct.values[field.pos()] = REMOVED);
            } else if (parent instanceof Map<?, ?> map) {
                map.remove(key.name());
            }
        }
    }

    static String json(@Nullable Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            write(value, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
        if (value instanceof Struct struct) {
            json.writeStartObject();
            for (Schema.Field field : struct.schema.getFields()) {
                if (struct.values[field.pos()] != REMOVED) {
                    json.writeFieldName(field.name());
                    write(struct.values[field.pos()], json);
                }
            }
            json.writeEndObject();
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                json.writeFieldName(entry.getKey().toString());
                write(entry.getValue(), json);
            }
            json.writeEndObject();
        } else if (value instanceof List<?> list) {
            json.writeStartArray();
            for (Object element : list) {
                write(element, json);
            }
            json.writeEndArray();
        } else if (value == null
                || value instanceof Boolean
                || value instanceof BigDecimal
                || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
            json.writeRawValue(value == null ? "null" : Values.format(value));
        } else {
            json.writeString(value instanceof Invalid invalid ? invalid.text() : Values.format(value));
        }
    }
}
