package io.smelter.source.json.scan;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.JsonTrees;
import io.smelter.source.json.PathWalk;
import io.smelter.source.json.RecordCursor;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Copies JSON documents of flat records into JSON Lines, which can be scanned. A record's number becomes its line. */
record JsonLinesConverter(FileOptions options, Workspace workspace) {
    /** Gives nothing if any file holds something else. The fallback reader then takes it, or says what is wrong. */
    Optional<List<DataFile>> asLines(List<DataFile> files) {
        List<DataFile> lines = new ArrayList<>();
        for (DataFile file : files) {
            if (file.format() == Format.JSONL) {
                if (options.records() != null || !options.encoding().equals(StandardCharsets.UTF_8)) {
                    return Optional.empty();
                }
                lines.add(file);
            } else {
                Path copy = workspace.temporaryFile();
                if (!copy(file, copy)) {
                    return Optional.empty();
                }
                lines.add(DataFile.spooled(file.name(), copy, Optional.of(Format.JSONL)));
            }
        }
        return Optional.of(lines);
    }

    private boolean copy(DataFile file, Path copy) {
        PathWalk.Opener opener = () -> JsonTrees.PARSERS.createParser(file.open(options.encoding()));
        try (JsonParser parser = opener.open();
                JsonGenerator out = JsonTrees.PARSERS.createGenerator(Files.newOutputStream(copy))) {
            out.setRootValueSeparator(null);
            RecordCursor documents = new RecordCursor(parser, options.records(), opener);
            boolean any = false;
            while (documents.advance()) {
                workspace.load().requireNotCancelled();
                if (!copyRecord(parser, out)) {
                    return false;
                }
                any = true;
            }
            return any;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean copyRecord(JsonParser parser, JsonGenerator out) throws IOException {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            return false;
        }
        out.writeStartObject();
        for (JsonToken token = parser.nextToken(); token != JsonToken.END_OBJECT; token = parser.nextToken()) {
            if (token.isStructStart()) {
                return false;
            } else if (token.isNumeric()) {
                // A number is copied as it is written, because a double would round it.
                out.writeNumber(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
            } else {
                out.copyCurrentEvent(parser);
            }
        }
        out.writeEndObject();
        out.writeRaw('\n');
        return true;
    }
}
