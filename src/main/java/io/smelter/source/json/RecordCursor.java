package io.smelter.source.json;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.error.Message;
import io.smelter.project.JsonPath;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Moves a parser from record to record, through one or more JSON documents. A document that is an array, or has one at
 * the {@code records} path, gives its elements; any other document is one record.
 */
public final class RecordCursor {

    /** The {@code records} path does not lead to an array. */
    static final class NoRecords extends IOException {
        final transient Message reason;

        NoRecords(JsonPath path, Message found) {
            reason = Message.of("has no array at '{}', which 'records' names: {}", safe(path), found);
        }
    }

    private final JsonParser parser;
    private final @Nullable JsonPath records;
    private boolean inArray;

    public RecordCursor(JsonParser parser, @Nullable JsonPath records) {
        this.parser = parser;
        this.records = records;
    }

    /** Moves the parser to the start of the next record, if there is one. */
    public boolean advance() throws IOException {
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
        Optional<Message> obstacle = walk.obstacleTo(path);
        if (obstacle.isPresent() || parser.currentToken() != JsonToken.START_ARRAY) {
            throw new NoRecords(
                    path, obstacle.isPresent() ? obstacle.get() : Message.of("it leads to {}", walk.described()));
        }
    }
}
