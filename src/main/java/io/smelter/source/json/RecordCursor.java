package io.smelter.source.json;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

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

    /** The {@code records} path does not lead to one array. */
    static final class NoRecords extends IOException {
        final transient Message reason;

        NoRecords(Message reason) {
            this.reason = reason;
        }
    }

    private final JsonParser parser;
    private final @Nullable JsonPath records;
    private final PathWalk.Opener opener;
    private @Nullable PathWalk walk;
    private boolean inArray;

    public RecordCursor(JsonParser parser, @Nullable JsonPath records, PathWalk.Opener opener) {
        this.parser = parser;
        this.records = records;
        this.opener = opener;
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
                if (records != null) {
                    requireNoSecondArray(records);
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
        if (walk == null) {
            walk = PathWalk.of(parser, path, opener);
        }
        Optional<Message> obstacle = walk.obstacleTo(path);
        if (obstacle.isPresent() || parser.currentToken() != JsonToken.START_ARRAY) {
            throw new NoRecords(Message.of(
                    "has no array at '{}', which 'records' names: {}",
                    safe(path),
                    obstacle.isPresent() ? obstacle.get() : Message.of("it leads to {}", walk.described())));
        }
    }

    private void requireNoSecondArray(JsonPath path) throws IOException {
        Optional<String> repeated = requireNonNull(walk).repeatedKey(path);
        if (repeated.isPresent()) {
            throw new NoRecords(Message.of(
                    "has the key '{}' twice, so it is not clear which array 'records' names", safe(repeated.get())));
        }
    }
}
