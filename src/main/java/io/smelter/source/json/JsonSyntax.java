package io.smelter.source.json;

import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.FileContents;

/** The records of JSON and JSON Lines. */
public record JsonSyntax(FileOptions options) implements RecordSyntax {
    @Override
    public FileContents<JsonRecord> records(DataFile file) {
        return new JsonFile(file, options).records();
    }
}
