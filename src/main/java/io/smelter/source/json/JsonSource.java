package io.smelter.source.json;

import static io.smelter.sql.Names.fold;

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
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRow;
import io.smelter.source.record.RecordBatch;
import io.smelter.source.scan.FileSplit;
import io.smelter.sql.Names;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** JSON and JSON Lines as one batch. DuckDB reads flat records as plain lines; Java reads the rest. */
public record JsonSource(FileOptions options, ReadRequest request, Headers headers, Workspace workspace) {

    public Batch read(List<DataFile> files) {
        Table table = request.table();

        List<FileContents<JsonRecord>> records = files.stream()
                .map(file -> new JsonFile(file, options).records())
                .toList();
        Explosion explosion =
                options.explode() == null ? null : Explosion.of(options.explode(), records, workspace.load());
        if (explosion != null) {
            MaskedPaths.of(table, explosion.outerKeys()).exposure().ifPresent(sentence -> {
                throw new PlacedFailure(table.place(), sentence);
            });
        }
        Flattening flattening = new Flattening(table.rules(), options.raw(), explosion);

        LostKeys lostKeys = new LostKeys(request, headers.known(), records, flattening, workspace);
        ColumnProfiles scanned = new ColumnProfiles(table, workspace);
        PlainLines plain = new PlainLines(scanned, workspace);
        Optional<List<DataFile>> lines = flattening.leavesAsTheyAre(List.of())
                ? new Relining(options, workspace).asLines(files)
                : Optional.empty();
        if (lines.isPresent()
                && plain.proves(lines.get(), FileSplit.USUAL_BYTES)
                && flattening.leavesAsTheyAre(scanned.names())) {
            return plain.read(lines.get(), columns(files, scanned.names(), plain.rows(), lostKeys));
        }

        ColumnProfiles profiles = new ColumnProfiles(table, workspace);
        RecordBatch batch = new RecordBatch(
                records.stream().map(file -> file.flatMap(flattening::rows)).toList(), profiles, workspace);
        long rows = new RecordBatch(
                        records.stream()
                                .map(file -> file.flatMap(record -> flattening.rows(record, lostKeys::meet)))
                                .toList(),
                        profiles,
                        workspace)
                .profile();
        if (explosion != null) {
            requireOneMeaning(files.get(0), explosion, profiles.names());
        }
        flattening
                .displaced()
                .forEach(key -> workspace.warn("The key '" + key
                        + "' was not loaded, because a declared column has its name. To keep it, declare a column with from: $."
                        + key));
        List<String> columns = columns(files, profiles.names(), rows, lostKeys);
        if (columns.isEmpty()) {
            batch.files().forEach(JsonSource::requireNoFlaw);
        }

        return batch.read(columns, false);
    }

    /** With no columns there is no table to count rejects against, and the file would pass for an empty one. */
    private static void requireNoFlaw(FileContents<FileRow> rows) {
        if (rows.first(1).stream().findFirst().orElse(null) instanceof FileRow.Rejected flawed) {
            throw rows.file().failure(flawed.place(), "No record can be read. This one " + flawed.reason() + ".");
        }
    }

    private void requireOneMeaning(DataFile file, Explosion explosion, List<String> found) {
        for (ColumnRule column : request.table().rules().columns()) {
            String inner = explosion.qualified(column.from());
            if (explosion.outerKeys().contains(fold(column.from())) && Names.contains(found, inner)) {
                throw file.failure(
                        0,
                        "Both the records and their elements have '%1$s'. Say which the column is: from: $.%1$s or from: %2$s"
                                .formatted(column.from(), inner));
            }
        }
    }

    /** A record may leave out a key that has no value, so one that all lack is null, unless {@link LostKeys} objects. */
    private List<String> columns(List<DataFile> files, List<String> found, long rows, LostKeys lostKeys) {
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
                            "No record has any of the table's columns; they have "
                                    + (found.isEmpty() ? "no keys" : Names.abridgeQuoted(found))
                                    + ". If the records are in an array further in, name it with 'records'.");
        }
        if (rows > 0) {
            lostKeys.check(found);
        }
        if (rows > 0 && !absent.isEmpty()) {
            workspace.warn("No record has " + Names.abridge(absent) + ", so null was loaded. The records have "
                    + Names.abridgeQuoted(found) + ". If a key was renamed, map it with 'from'.");
        }
        List<String> columns = Stream.concat(found.stream(), absent.stream()).toList();
        return columns.isEmpty() && options.raw() ? List.of(FileOptions.PAYLOAD) : columns;
    }
}
