package io.smelter.source.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.FileOptions;
import io.smelter.project.JsonPath;
import io.smelter.source.input.DataFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds where the records are in a document that is one object: what {@code records} could name. */
public final class RecordArrays {

    /** An object with more arrays is taken for one record whose keys are data, not for a wrapper of records. */
    private static final int MAX_ARRAYS = 50;

    private RecordArrays() {}

    /** Gives the paths of the arrays of objects that are in no other array. */
    public static List<String> in(DataFile file, FileOptions options) {
        try (JsonParser parser = JsonTrees.PARSERS.createParser(file.open(options.encoding()))) {
            List<String> paths = new ArrayList<>();
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return List.of();
            }
            collect(parser, JsonPath.ROOT, paths);
            return parser.nextToken() == null && paths.size() <= MAX_ARRAYS ? paths : List.of();
        } catch (JsonProcessingException e) {
            // Reading the records says what is wrong, and where.
            return List.of();
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static void collect(JsonParser parser, JsonPath parent, List<String> paths) throws IOException {
        for (String key; (key = parser.nextFieldName()) != null; ) {
            JsonPath path = parent.child(key);
            JsonToken value = parser.nextToken();
            if (value == JsonToken.START_OBJECT) {
                collect(parser, path, paths);
            } else if (value == JsonToken.START_ARRAY) {
                if (parser.nextToken() == JsonToken.START_OBJECT) {
                    paths.add(path.text());
                }
                while (parser.currentToken() != JsonToken.END_ARRAY) {
                    parser.skipChildren().nextToken();
                }
            }
        }
    }
}
