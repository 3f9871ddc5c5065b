package io.smelter.source.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.JsonPath;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Streams the records of JSON documents that follow one another: each one's array's elements, or else itself. */
final class Documents {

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
        PathWalk walk = new PathWalk(parser);
        Optional<String> obstacle = walk.obstacleTo(path);
        if (obstacle.isPresent() || parser.currentToken() != JsonToken.START_ARRAY) {
            throw new NoRecords(path, obstacle.isPresent() ? obstacle.get() : "it leads to " + walk.described());
        }
    }
}
