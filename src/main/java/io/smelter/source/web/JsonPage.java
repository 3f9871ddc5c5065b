package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.JsonPath;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.PathWalk;
import io.smelter.sql.Hashes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Finds the record count and the next link in a JSON page, without holding the page in memory. */
record JsonPage(DataFile file, FileOptions options) {
    private static final JsonFactory JSON = new JsonFactory();

    /** Counts and fingerprints the records. The rest of the page is ignored, since it may differ in each answer. */
    PageRecords contents() {
        JsonPath path = Objects.requireNonNullElse(options.records(), new JsonPath("$", List.of()));
        MessageDigest digest = Hashes.digest();
        boolean isLines = file.format() == Format.JSONL;
        long records = 0;
        try (JsonParser parser = open()) {
            if (parser.nextToken() == null && !isLines) {
                throw malformed();
            }
            for (; parser.hasCurrentToken(); parser.nextToken()) {
                if (!seek(parser, path) || !(isLines || parser.isExpectedStartArrayToken())) {
                    throw file.failure(
                            0,
                            ErrorCode.MALFORMED_INPUT,
                            "There is no array at '{}'. Correct 'records'; or the server has sent an error as a success.",
                            safe(path));
                }
                records += digestRecords(parser, digest);
                while (!parser.getParsingContext().inRoot()) {
                    parser.nextToken();
                }
            }
        } catch (IOException e) {
            throw malformed();
        }
        return new PageRecords(records, Hashes.hex(digest));
    }

    private static long digestRecords(JsonParser parser, MessageDigest digest) throws IOException {

        if (!parser.isExpectedStartArrayToken()) {
            digestValue(parser, digest);
            return 1;
        }
        long records = 0;
        for (; parser.nextToken() != JsonToken.END_ARRAY; records++) {
            digestValue(parser, digest);
        }
        return records;
    }

    private static void digestValue(JsonParser parser, MessageDigest digest) throws IOException {
        int depth = 0;
        for (JsonToken token = parser.currentToken(); ; token = parser.nextToken()) {
            digest.update((parser.getText() + '\0').getBytes(StandardCharsets.UTF_8));
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (depth == 0) {
                return;
            }
        }
    }

    /** Gives the value at the path: nothing if the page lacks the path, and empty text for null or false. */
    Optional<String> textAt(JsonPath path) {
        try (JsonParser parser = open()) {
            if (parser.nextToken() == null || !seek(parser, path)) {
                return Optional.empty();
            }
            return switch (parser.currentToken()) {
                case VALUE_NULL, VALUE_FALSE -> Optional.of("");
                case VALUE_STRING, VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> Optional.of(parser.getText());
                default ->
                    throw file.failure(
                            0,
                            ErrorCode.PAGING_ERROR,
                            "'{}' is not a link or a token. Correct the paging's 'path'.",
                            safe(path));
            };
        } catch (IOException e) {
            throw malformed();
        }
    }

    private static boolean seek(JsonParser parser, JsonPath path) throws IOException {
        return new PathWalk(parser).obstacleTo(path).isEmpty();
    }

    private JsonParser open() throws IOException {
        return JSON.createParser(file.open(options.encoding()));
    }

    /** Leaves out the parser's own message, which would quote the body. */
    private Failure malformed() {
        return file.failure(0, ErrorCode.MALFORMED_INPUT, "The answer is not valid JSON, or is cut short.");
    }
}
