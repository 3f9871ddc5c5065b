package io.smelter.source.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Workspace;
import io.smelter.source.input.CheckedText;
import io.smelter.source.input.DataFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Copies JSON documents of flat records into JSON Lines, for {@link PlainLines}. A record's number becomes its line. */
record Relining(FileOptions options, Workspace workspace) {
    /** Empty if any file has something else in it. The reader of documents then takes it, or says what is wrong. */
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
        try (JsonParser parser = Trees.PARSERS.createParser(CheckedText.document(file, options.encoding()));
                JsonGenerator out = Trees.PARSERS.createGenerator(Files.newOutputStream(copy))) {
            out.setRootValueSeparator(null);
            Documents documents = new Documents(parser, options.records());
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
                // As it is written: a double would round it.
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
