package io.smelter.source.avro;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.input.Limits;
import io.smelter.sql.Values;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a {@link Datum} within the limits of a record. Avro's generic reader has no such limits, loses the branch of a
 * union that says what a number means, and replaces bytes that are not UTF-8 without a word.
 */
final class DatumDecoder {
    private static final int MAX_DEPTH = 200;
    private static final int MAX_VALUES = 1_000_000;

    private final IdentityHashMap<Schema, Scalar> scalars = new IdentityHashMap<>();
    private int values;
    private long bytes;
    private @Nullable String invalidField;

    @Nullable
    Object decode(Schema schema, Decoder in) throws IOException {
        values = 0;
        bytes = 0;
        invalidField = null;
        return value(schema, in, 0, "value");
    }

    /** Names the field of the last datum that had a value which its type does not allow. */
    @Nullable
    String invalidField() {
        return invalidField;
    }

    private @Nullable Object value(Schema declared, Decoder in, int depth, String field) throws IOException {
        if (++values > MAX_VALUES || depth > MAX_DEPTH) {
            throw tooLarge();
        }
        Schema schema =
                declared.getType() == Schema.Type.UNION ? declared.getTypes().get(in.readIndex()) : declared;
        Object stored =
                switch (schema.getType()) {
                    case NULL, UNION -> null;
                    case BOOLEAN -> in.readBoolean();
                    case INT -> in.readInt();
                    case LONG -> in.readLong();
                    case FLOAT -> in.readFloat();
                    case DOUBLE -> in.readDouble();
                    case STRING -> text(in, field);
                    case BYTES -> bytes(in, in.readLong());
                    case FIXED -> bytes(in, schema.getFixedSize());
                    case ENUM -> counted(schema.getEnumSymbols().get(in.readEnum()));
                    case RECORD -> record(schema, in, depth);
                    case ARRAY -> array(schema.getElementType(), in, depth, field);
                    case MAP -> map(schema.getValueType(), in, depth, field);
                };
        if (stored == null || schema.getLogicalType() == null || stored instanceof Datum.Invalid) {
            return stored;
        }
        try {
            return scalars.computeIfAbsent(schema, Scalar::of).convert().apply(stored);
        } catch (IllegalArgumentException e) {
            return invalid(stored, field);
        }
    }

    private Datum.Struct record(Schema schema, Decoder in, int depth) throws IOException {
        List<Schema.Field> fields = schema.getFields();
        @Nullable Object[] parts = new Object[fields.size()];
        for (int i = 0; i < parts.length; i++) {
            // A name counts, since JSON repeats it for each element of an array.
            parts[i] = value(
                    fields.get(i).schema(), in, depth + 1, counted(fields.get(i).name()));
        }
        return new Datum.Struct(schema, parts);
    }

    private List<@Nullable Object> array(Schema element, Decoder in, int depth, String field) throws IOException {
        List<@Nullable Object> elements = new ArrayList<>();
        for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
            for (long i = 0; i < block; i++) {
                elements.add(value(element, in, depth + 1, field));
            }
        }
        return elements;
    }

    private Map<String, @Nullable Object> map(Schema element, Decoder in, int depth, String field) throws IOException {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
            for (long i = 0; i < block; i++) {
                String key = text(in, field).toString();
                if (entries.containsKey(key)) {
                    invalidField = field;
                }
                entries.put(key, value(element, in, depth + 1, field));
            }
        }
        return entries;
    }

    private Object text(Decoder in, String field) throws IOException {
        byte[] stored = bytes(in, in.readLong());
        String text = new String(stored, StandardCharsets.UTF_8);
        return text.indexOf('\uFFFD') < 0 || Arrays.equals(text.getBytes(StandardCharsets.UTF_8), stored)
                ? text
                : invalid(stored, field);
    }

    private byte[] bytes(Decoder in, long length) throws IOException {
        count(length);
        byte[] stored = new byte[Math.toIntExact(length)];
        in.readFixed(stored);
        return stored;
    }

    private String counted(String name) {
        count(name.length());
        return name;
    }

    private void count(long length) {
        if (length > Limits.RECORD_CHARS - bytes) {
            throw tooLarge();
        }
        bytes += length;
    }

    private Datum.Invalid invalid(Object stored, String field) {
        invalidField = field;
        return new Datum.Invalid(Values.format(stored));
    }

    private static Failure tooLarge() {
        return new Failure(
                ErrorCode.TOO_LARGE, "This record is past a limit: 8 MB, a million values, and 200 levels of nesting.");
    }
}
