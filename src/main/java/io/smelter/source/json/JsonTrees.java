package io.smelter.source.json;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.smelter.error.Message;
import io.smelter.source.input.Limits;
import io.smelter.source.record.Field;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds one record's tree, in which numbers stay as they were written. */
public final class JsonTrees {
    public static final int MAX_DEPTH = 200;
    public static final int MAX_VALUES = 1_000_000;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    static final String LIMITS =
            "8 million characters, a million values, 200 levels of nesting, and 1,000 digits in a number";
    public static final JsonFactory PARSERS = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxStringLength(Limits.RECORD_CHARS)
                    .build())
            .build();

    private final JsonParser parser;
    private int values;
    private long chars;
    private @Nullable Message rejectReason;

    private JsonTrees(JsonParser parser) {
        this.parser = parser;
    }

    /** Reads the record that starts at the parser's token. */
    static JsonRecord read(JsonParser parser, long place) throws IOException {
        JsonTrees trees = new JsonTrees(parser);
        JsonNode tree = trees.value();
        return new JsonRecord(place, tree, trees.rejectReason);
    }

    private JsonNode value() throws IOException {
        if (++values > MAX_VALUES) {
            throw new StreamConstraintsException("Too many values");
        }
        return switch (parser.currentToken()) {
            case START_OBJECT -> object();
            case START_ARRAY -> array();
            case VALUE_STRING -> NODES.textNode(text());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> NODES.rawValueNode(new RawValue(text()));
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            default -> NODES.nullNode();
        };
    }

    private JsonNode object() throws IOException {
        ObjectNode object = NODES.objectNode();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String key = text();
            parser.nextToken();
            if (object.replace(key, value()) != null) {
                rejectReason = Message.of("has a key twice: '{}'", key);
            }
        }
        return object;
    }

    private JsonNode array() throws IOException {
        ArrayNode array = NODES.arrayNode();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            array.add(value());
        }
        return array;
    }

    private String text() throws IOException {
        String text = parser.getText();
        chars += text.length();
        if (chars > Limits.RECORD_CHARS) {
            throw new StreamConstraintsException("Too many characters");
        }
        if (hasLoneSurrogate(text)) {
            rejectReason = safe("has a \\u escape for half a character");
        }
        return text;
    }

    private static boolean hasLoneSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return true;
            }
        }
        return false;
    }

    public static Field field(String name, JsonNode node) {
        if (node instanceof POJONode number) {
            return new Field(
                    name,
                    Field.Kind.NUMBER,
                    ((RawValue) number.getPojo()).rawValue().toString());
        }
        return switch (node.getNodeType()) {
            case STRING -> new Field(name, Field.Kind.TEXT, node.textValue());
            case BOOLEAN -> new Field(name, Field.Kind.BOOLEAN, node.asText());
            case OBJECT, ARRAY -> new Field(name, Field.Kind.JSON, node.toString());
            default -> new Field(name, Field.Kind.NULL, "");
        };
    }

    static Stream<String> keys(JsonNode object) {
        return object.properties().stream().map(Map.Entry::getKey);
    }
}
