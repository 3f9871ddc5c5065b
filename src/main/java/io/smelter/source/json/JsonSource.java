package io.smelter.source.json;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.Table;
import io.smelter.project.validate.MaskedPaths;
import io.smelter.source.Batch;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.FileContents;
import io.smelter.sql.Names;
import java.util.List;
import java.util.stream.Stream;

/** Reads JSON and JSON Lines files as one batch: checks their keys against the definition, and leaves the rows to the reader. */
public record JsonSource(
        FileOptions options, ReadRequest request, Headers headers, Workspace workspace, JsonBatchReader reader) {

    public Batch read(List<DataFile> files) {
        Table table = request.table();

        List<FileContents<JsonRecord>> records = files.stream()
                .map(file -> new JsonFile(file, options).records())
                .toList();
        Explosion explosion =
                options.explode() == null ? null : Explosion.of(options.explode(), records, workspace.load());
        if (explosion != null) {
            MaskedPaths.of(table, explosion.outerKeys()).exposure().ifPresent(sentence -> {
                throw new PlacedFailure(table.place(), ErrorCode.UNMASKED_VALUES, "{}", safe(sentence));
            });
        }
        Flattening flattening = new Flattening(table.rules(), options.raw(), explosion);

        MissingKeyCheck missingKeys = new MissingKeyCheck(request, headers.known(), records, flattening, workspace);
        JsonBatchReader.FirstPass firstPass = reader.firstPass(files, flattening, missingKeys::noteKeys);
        if (explosion != null) {
            requireUnambiguousKeys(files.get(0), explosion, firstPass.keys());
        }
        for (String key : flattening.displaced()) {
            workspace.warn(Message.of(
                    "The key '{}' was not loaded, because a declared column has its name. To keep it, declare a column with from: $.{}",
                    safe(key),
                    safe(key)));
        }
        return firstPass.batch().apply(columns(files, firstPass.keys(), firstPass.rows(), missingKeys));
    }

    private void requireUnambiguousKeys(DataFile file, Explosion explosion, List<String> found) {
        for (ColumnRule column : request.table().rules().columns()) {
            String inner = explosion.qualified(column.from());
            if (explosion.outerKeys().contains(fold(column.from())) && Names.contains(found, inner)) {
                throw file.failure(
                        0,
                        ErrorCode.AMBIGUOUS_LAYOUT,
                        "Both the records and their elements have '{}'. Say which the column is: from: $.{} or from: {}",
                        safe(column.from()),
                        safe(column.from()),
                        safe(inner));
            }
        }
    }

    /** Gives the batch's columns. A key that no record has is loaded as null, unless {@link MissingKeyCheck} fails. */
    private List<String> columns(List<DataFile> files, List<String> found, long rows, MissingKeyCheck missingKeys) {
        List<String> expected = headers.expected();
        List<String> absent = headers.known().stream()
                .filter(name -> !Names.contains(found, name))
                .toList();
        if (rows > 0
                && (found.isEmpty()
                        || (!expected.isEmpty() && expected.stream().noneMatch(name -> Names.contains(found, name))))) {
            throw files.get(0)
                    .failure(
                            0,
                            ErrorCode.COLUMN_MISSING,
                            "No record has any of the table's columns; they have {}. If the records are in a nested array, name it with 'records'.",
                            found.isEmpty() ? safe("no keys") : data(Names.abridgeQuoted(found)));
        }
        if (rows > 0) {
            missingKeys.check(found);
        }
        if (rows > 0 && !absent.isEmpty()) {
            workspace.warn(Message.of(
                    "No record has {}, so null was loaded. The records have {}. If a key was renamed, map it with 'from'.",
                    safe(Names.abridge(absent)),
                    Names.abridgeQuoted(found)));
        }
        List<String> columns = Stream.concat(found.stream(), absent.stream()).toList();
        return columns.isEmpty() && options.raw() ? List.of(FileOptions.PAYLOAD) : columns;
    }
}
