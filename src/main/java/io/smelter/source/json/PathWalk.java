package io.smelter.source.json;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.error.Message;
import io.smelter.project.JsonPath;
import io.smelter.sql.Names;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Moves a parser along a path, from the value that it is at.
 *
 * @param isExact whether keys match only in their own letter case
 */
public record PathWalk(JsonParser parser, boolean isExact) {
    private static final int MAX_KEYS_SHOWN = 100;

    /** Opens another parser at the start of the same text. */
    @FunctionalInterface
    public interface Opener {
        JsonParser open() throws IOException;
    }

    /** Makes a walk that is exact if the first document has the path exactly so, since it may also have it in another case. */
    public static PathWalk of(JsonParser parser, JsonPath path, Opener opener) throws IOException {
        try (JsonParser probe = opener.open()) {
            return new PathWalk(
                    parser,
                    probe.nextToken() != null
                            && new PathWalk(probe, true).obstacleTo(path).isEmpty());
        } catch (JsonProcessingException e) {
            // The walk itself meets the same error, and says where.
            return new PathWalk(parser, true);
        }
    }

    private boolean matches(JsonPath.Key step, String key) {
        return isExact ? step.name().equals(key) : step.name().equalsIgnoreCase(key);
    }

    /** Reads from the end of the path's value to the end of the document. Gives a key of the path that comes again. */
    Optional<String> repeatedKey(JsonPath path) throws IOException {
        for (int i = path.steps().size() - 1; i >= 0; i--) {
            for (JsonToken token = parser.nextToken();
                    !token.isStructEnd();
                    token = parser.skipChildren().nextToken()) {
                if (token == JsonToken.FIELD_NAME
                        && path.steps().get(i) instanceof JsonPath.Key key
                        && matches(key, parser.currentName())) {
                    return Optional.of(key.name());
                }
            }
        }
        return Optional.empty();
    }

    /** Moves to the path's value, or says what is in the way. */
    public Optional<Message> obstacleTo(JsonPath path) throws IOException {
        for (JsonPath.Step step : path.steps()) {
            if (step instanceof JsonPath.Key key && parser.currentToken() == JsonToken.START_OBJECT) {
                List<String> others = keysBefore(name -> matches(key, name));
                if (parser.currentToken() == JsonToken.END_OBJECT) {
                    return Optional.of(Message.of("in place of '{}' it has {}", safe(key.name()), listed(others)));
                }
            } else if (!(step instanceof JsonPath.Index index && enter(index.position()))) {
                return Optional.of(Message.of("the path meets {}", described()));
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

    /** Describes the value that the parser is at. */
    Message described() throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> Message.of("an object with {}", listed(keysBefore(key -> false)));
            case START_ARRAY -> safe("an array");
            case END_ARRAY -> safe("an array that is too short");
            case VALUE_NULL -> safe("null");
            default -> safe("a single value");
        };
    }

    private static Message listed(List<String> keys) {
        return keys.isEmpty() ? safe("no keys") : data(Names.abridge(keys));
    }
}
