package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.BodyTemplate.Value;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.JsonPath;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.JsonSyntax;
import io.smelter.source.json.JsonTrees;
import io.smelter.source.json.PathWalk;
import io.smelter.source.json.RecordArrays;
import io.smelter.sql.Hashes;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The body of a page of JSON or JSON Lines. */
record JsonPage(DataFile file, FileOptions options) implements PageBody {

    /** Reads a record, from its first token to its last. */
    private interface RecordReader {
        void read(JsonParser parser) throws IOException;
    }

    /** Only the records are fingerprinted, since the rest of the page may differ in each answer. */
    @Override
    public Optional<Records> records(Consumer<String> hashes) {
        if (file.format() == Format.JSON && options.records() != null && isNullAt(options.records())) {
            return Optional.of(new Records(0, "", true));
        }
        MessageDigest ofPage = Hashes.digest();
        MessageDigest ofRecord = Hashes.digest();
        AtomicLong count = new AtomicLong();
        boolean found = forEachRecord(parser -> {
            digestValue(parser, ofRecord);
            String hash = Hashes.hex(ofRecord);
            ofPage.update(hash.getBytes(StandardCharsets.US_ASCII));
            hashes.accept(hash);
            count.incrementAndGet();
        });
        return found ? Optional.of(new Records(count.get(), Hashes.hex(ofPage), false)) : Optional.empty();
    }

    private boolean isNullAt(JsonPath path) {
        try (JsonParser parser = open()) {
            return parser.nextToken() != null
                    && walk(parser, path).obstacleTo(path).isEmpty()
                    && parser.hasToken(JsonToken.VALUE_NULL);
        } catch (IOException e) {
            throw malformed();
        }
    }

    /** Gives false if a document has no array of records. */
    private boolean forEachRecord(RecordReader reader) {
        JsonPath path = Objects.requireNonNullElse(options.records(), JsonPath.ROOT);
        boolean isLines = file.format() == Format.JSONL;
        try (JsonParser parser = open()) {
            if (parser.nextToken() == null && !isLines) {
                throw malformed();
            }
            for (PathWalk walk = walk(parser, path); parser.hasCurrentToken(); parser.nextToken()) {
                if (walk.obstacleTo(path).isPresent() || !(isLines || parser.isExpectedStartArrayToken())) {
                    return false;
                }
                if (parser.isExpectedStartArrayToken()) {
                    while (parser.nextToken() != JsonToken.END_ARRAY) {
                        reader.read(parser);
                    }
                } else {
                    reader.read(parser);
                }
                finishDocument(parser);
            }
            return true;
        } catch (IOException e) {
            throw malformed();
        }
    }

    private static void finishDocument(JsonParser parser) throws IOException {
        while (!parser.getParsingContext().inRoot()) {
            parser.nextToken();
        }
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

    /** A path that leads nowhere is tried as one key, since a key such as {@code @odata.nextLink} has a dot. */
    @Override
    public Optional<Value> at(JsonPath path) {
        return follow(path).or(() -> follow(new JsonPath(path.text(), List.of(new JsonPath.Key(path.text())))));
    }

    private Optional<Value> follow(JsonPath path) {
        try (JsonParser parser = open()) {
            if (parser.nextToken() == null
                    || walk(parser, path).obstacleTo(path).isPresent()) {
                return Optional.empty();
            }
            if (parser.currentToken().isStructStart()) {
                throw notOneValue(path);
            }
            return Optional.of(new Value(
                    parser.hasToken(JsonToken.VALUE_NULL) ? "" : parser.getText(),
                    !parser.hasToken(JsonToken.VALUE_STRING)));
        } catch (IOException e) {
            throw malformed();
        }
    }

    @Override
    public Optional<Value> inLastRecord(JsonPath path, Session cancellable) {
        return PageBody.inLastRecord(new JsonSyntax(options), file, path, cancellable);
    }

    private Failure notOneValue(JsonPath path) {
        return file.failure(
                0, ErrorCode.PAGING_ERROR, "'{}' is not a link or a token. Correct that path in 'paging'.", safe(path));
    }

    /** An object is itself the record, and has no envelope, unless {@code records} is set or it has an array of objects. */
    @Override
    public Map<String, String> envelope() {
        Map<String, String> values = new LinkedHashMap<>();
        if (file.format() == Format.JSON
                && (options.records() != null || !RecordArrays.in(file, options).isEmpty())) {
            try (JsonParser parser = open()) {
                if (parser.nextToken() == JsonToken.START_OBJECT) {
                    collect(parser, JsonPath.ROOT, values);
                }
            } catch (IOException e) {
                // Reading the records says what is wrong, and where.
                return Map.of();
            }
        }
        return values;
    }

    private static void collect(JsonParser parser, JsonPath object, Map<String, String> values) throws IOException {
        for (String key; (key = parser.nextFieldName()) != null; ) {
            JsonToken value = parser.nextToken();
            JsonPath path = object.child(key);
            if (value == JsonToken.START_OBJECT && path.text().length() < MAX_ENVELOPE_TEXT) {
                collect(parser, path, values);
            } else if (value == JsonToken.START_ARRAY && key.matches("(?i)_?links?")) {
                collectNextLink(parser, values);
            } else {
                String text =
                        value.isStructStart() ? skipped(parser) : value == JsonToken.VALUE_NULL ? "" : parser.getText();
                // Only the keys that paging looks for are kept, so that a large object cannot crowd one out.
                if (values.size() < MAX_ENVELOPE_VALUES && PageSigns.matters(path.text())) {
                    values.put(path.text(), text.substring(0, Math.min(text.length(), MAX_ENVELOPE_TEXT)));
                }
            }
        }
    }

    /** Skips an array or an object, and gives a text that is empty only if that was. */
    private static String skipped(JsonParser parser) throws IOException {
        boolean isEmpty = true;
        for (; !parser.nextToken().isStructEnd(); parser.skipChildren()) {
            isEmpty = false;
        }
        return isEmpty ? "" : PageSigns.ARRAY;
    }

    /** Looks through an array such as {@code [{"rel": "next", "href": …}]}. */
    private static void collectNextLink(JsonParser parser, Map<String, String> values) throws IOException {
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            boolean isNext = false;
            String url = "";
            if (parser.isExpectedStartObjectToken()) {
                for (String key; (key = parser.nextFieldName()) != null; parser.skipChildren()) {
                    String text = parser.nextToken() == JsonToken.VALUE_STRING ? parser.getText() : "";
                    isNext |= key.matches("(?i)rel(ation)?") && text.equalsIgnoreCase("next");
                    url = key.matches("(?i)href|ur[il]") ? text : url;
                }
            }
            parser.skipChildren();
            if (isNext) {
                values.put(NEXT_LINK, url);
            }
        }
    }

    private PathWalk walk(JsonParser parser, JsonPath path) throws IOException {
        return PathWalk.of(parser, path, this::open);
    }

    private JsonParser open() throws IOException {
        return JsonTrees.PARSERS.createParser(file.open(options.encoding()));
    }

    /** Leaves out the parser's own message, which would quote the body. */
    private Failure malformed() {
        return file.failure(
                0, ErrorCode.MALFORMED_INPUT, "The answer is not valid JSON, is cut short, or is nested too deeply.");
    }
}
