package io.smelter.source.json;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.node.TextNode;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.ItemReader;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses the records of one file. Jackson's own messages quote the data, so none is passed on. */
record JsonFile(DataFile file, FileOptions options) {

    FileContents<JsonRecord> records() {
        return new FileContents<>(file, file.format() == Format.JSONL ? this::byLine : this::byDocument);
    }

    private ItemReader<JsonRecord> byDocument() throws IOException {
        PathWalk.Opener opener = () -> JsonTrees.PARSERS.createParser(file.open(options.encoding()));
        JsonParser parser = opener.open();
        RecordCursor documents = new RecordCursor(parser, options.records(), opener);
        return new ItemReader<>() {
            private long count;
            private boolean started;

            @Override
            public @Nullable JsonRecord next() throws IOException {
                try {
                    boolean found = documents.advance();
                    if (!found && !started && parser.getParsingContext().getEntryCount() == 0) {
                        throw file.failure(
                                1,
                                ErrorCode.EMPTY_INPUT,
                                "The file is empty: it has not even an empty array. Export it again.");
                    }
                    started = true;
                    return found ? JsonTrees.read(parser, ++count) : null;
                } catch (RecordCursor.NoRecords e) {
                    throw file.failure(0, ErrorCode.MALFORMED_INPUT, "The document {}.", e.reason);
                } catch (StreamConstraintsException e) {
                    throw tooLarge(parser.currentLocation().getLineNr());
                } catch (JsonProcessingException e) {
                    throw file.failure(
                            parser.currentLocation().getLineNr(),
                            ErrorCode.MALFORMED_INPUT,
                            "The document {}. Correct it or, if each line is a record, set format: jsonl.",
                            safe(malformed(e, parser)));
                }
            }

            @Override
            public void close() throws IOException {
                parser.close();
            }
        };
    }

    private ItemReader<JsonRecord> byLine() throws IOException {
        BufferedReader text = file.openLines(options.encoding());
        AtomicLong number = new AtomicLong();
        return ItemReader.of(text.lines().iterator(), text).flatMap(line -> inLine(line, number.incrementAndGet()));
    }

    private Stream<JsonRecord> inLine(String line, long number) {
        // Concatenated files leave byte-order marks at the start of lines.
        PathWalk.Opener opener =
                () -> JsonTrees.PARSERS.createParser(line.startsWith("\uFEFF") ? line.substring(1) : line);
        try (JsonParser parser = opener.open()) {
            try {
                RecordCursor documents = new RecordCursor(parser, options.records(), opener);
                List<JsonRecord> records = new ArrayList<>();
                while (documents.advance()) {
                    records.add(JsonTrees.read(parser, number));
                }
                return records.stream();
            } catch (RecordCursor.NoRecords e) {
                return Stream.of(new JsonRecord(number, TextNode.valueOf(line), e.reason));
            } catch (StreamConstraintsException e) {
                throw tooLarge(number);
            } catch (JsonProcessingException e) {
                String hint = line.strip().matches("[\\[{]") ? " (if records span lines, set format: json)" : "";
                return Stream.of(new JsonRecord(number, TextNode.valueOf(line), safe(malformed(e, parser) + hint)));
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static String malformed(JsonProcessingException error, JsonParser parser) {
        return error instanceof JsonEOFException || error.getOriginalMessage().startsWith("Unexpected end-of-input")
                ? "is not valid JSON: it is cut short"
                : "is not valid JSON near character " + parser.currentLocation().getColumnNr() + " of the line";
    }

    private Failure tooLarge(long line) {
        return file.failure(
                line,
                ErrorCode.TOO_LARGE,
                "This record is past a limit: {}. If it holds the records, name their array with 'records'.",
                safe(JsonTrees.LIMITS));
    }
}
