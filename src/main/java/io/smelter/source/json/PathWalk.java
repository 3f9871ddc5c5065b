package io.smelter.source.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.JsonPath;
import io.smelter.sql.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Moves a parser along a path, from the value that it is at. */
public record PathWalk(JsonParser parser) {
    private static final int MAX_KEYS_SHOWN = 100;

    /** What is in the way, if the parser cannot reach the path's value. */
    public Optional<String> obstacleTo(JsonPath path) throws IOException {
        for (JsonPath.Step step : path.steps()) {
            if (step instanceof JsonPath.Key key && parser.currentToken() == JsonToken.START_OBJECT) {
                List<String> others = keysBefore(key.name()::equalsIgnoreCase);
                if (parser.currentToken() == JsonToken.END_OBJECT) {
                    return Optional.of("in place of '" + key.name() + "' it has " + listed(others));
                }
            } else if (!(step instanceof JsonPath.Index index && enter(index.position()))) {
                return Optional.of("the path meets " + described());
            }
        }
        return Optional.empty();
    }

    private boolean enter(int position) throws IOException {
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            for (int i = 0; parser.nextToken() != JsonToken.END_ARRAY; i++, parser.skipChildren()) {
                if (i == position) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Stops at the wanted key's value, or at the end of the object. */
    private List<String> keysBefore(Predicate<String> wanted) throws IOException {
        List<String> keys = new ArrayList<>();
        for (String key; (key = parser.nextFieldName()) != null; parser.skipChildren()) {
            JsonToken value = parser.nextToken();
            if (wanted.test(key)) {
                break;
            }
            if (keys.size() < MAX_KEYS_SHOWN) {
                keys.add("'" + key + "'" + (value == JsonToken.START_ARRAY ? " (an array)" : ""));
            }
        }
        return keys;
    }

    /** The value that the parser is at, for a sentence. */
    String described() throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> "an object with " + listed(keysBefore(key -> false));
            case START_ARRAY -> "an array";
            case END_ARRAY -> "an array that is too short";
            case VALUE_NULL -> "null";
            default -> "a single value";
        };
    }

    private static String listed(List<String> keys) {
        return keys.isEmpty() ? "no keys" : Names.abridge(keys);
    }
}
