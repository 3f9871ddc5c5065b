package io.smelter.source.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.JsonPath;
import io.smelter.sql.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Streams the records of JSON documents that follow one another: each one's array's elements, or else itself. */
final class Documents {
    private static final int MAX_KEYS_SHOWN = 100;

    /** The {@code records} path does not lead to an array. */
    static final class NoRecords extends IOException {
        NoRecords(JsonPath path, String found) {
            super("has no array at '" + path + "', which 'records' names: " + found);
        }
    }

    private final JsonParser parser;
    private final @Nullable JsonPath records;
    private boolean inArray;

    Documents(JsonParser parser, @Nullable JsonPath records) {
        this.parser = parser;
        this.records = records;
    }

    /** Moves the parser to the start of the next record, if there is one. */
    boolean advance() throws IOException {
        while (true) {
            JsonToken token = parser.nextToken();
            if (token == null) {
                return false;
            }
            if (inArray && token == JsonToken.END_ARRAY) {
                inArray = false;
                // What follows is read too, because a file that is cut short there may lack more than it shows.
                while (!parser.getParsingContext().inRoot()) {
                    parser.nextToken();
                }
            } else if (inArray || (records == null && token != JsonToken.START_ARRAY)) {
                return true;
            } else {
                if (records != null) {
                    descend(records);
                }
                inArray = true;
            }
        }
    }

    private void descend(JsonPath path) throws IOException {
        for (JsonPath.Step step : path.steps()) {
            if (!enter(step, path)) {
                throw new NoRecords(path, "the path meets " + described());
            }
        }
        if (parser.currentToken() != JsonToken.START_ARRAY) {
            throw new NoRecords(path, "it leads to " + described());
        }
    }

    private boolean enter(JsonPath.Step step, JsonPath path) throws IOException {
        if (step instanceof JsonPath.Key key && parser.currentToken() == JsonToken.START_OBJECT) {
            List<String> others = keysBefore(key.name()::equalsIgnoreCase);
            if (parser.currentToken() == JsonToken.END_OBJECT) {
                throw new NoRecords(path, "in place of '" + key.name() + "' it has " + listed(others));
            }
            return true;
        }
        if (step instanceof JsonPath.Index index && parser.currentToken() == JsonToken.START_ARRAY) {
            for (int i = 0; parser.nextToken() != JsonToken.END_ARRAY; i++) {
                if (i == index.position()) {
                    return true;
                }
                parser.skipChildren();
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

    private String described() throws IOException {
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
