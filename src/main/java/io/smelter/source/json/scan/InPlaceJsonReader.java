package io.smelter.source.json.scan;

import io.smelter.project.FileOptions;
import io.smelter.project.Table;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.Flattening;
import io.smelter.source.json.JsonBatchReader;
import io.smelter.source.record.ColumnProfiles;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Lets DuckDB read JSON files if {@link JsonLinesScanner} proves all of them regular, and each key is simply a column.
 * Otherwise it hands all the files to the fallback.
 */
public record InPlaceJsonReader(FileOptions options, Table table, Workspace workspace, JsonBatchReader fallback)
        implements JsonBatchReader {
    @Override
    public FirstPass firstPass(List<DataFile> files, Flattening flattening, Consumer<Set<String>> keysOfRow) {
        Optional<List<DataFile>> lines = flattening.leavesAsTheyAre(List.of())
                ? new JsonLinesConverter(options, workspace).asLines(files)
                : Optional.empty();
        ColumnProfiles profiles = new ColumnProfiles(table, flattening.rules(), workspace);
        return lines.flatMap(converted -> new ScannedJsonLines(converted, profiles, workspace).firstPass())
                .filter(firstPass -> flattening.leavesAsTheyAre(firstPass.keys()))
                .orElseGet(() -> fallback.firstPass(files, flattening, keysOfRow));
    }
}
