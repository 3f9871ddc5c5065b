package io.smelter.source.json;

import io.smelter.error.ErrorCode;
import io.smelter.project.Table;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRow;
import io.smelter.source.record.RecordBatch;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Parses any file of nested records in Java, and streams its rows and rejects into a temporary table. */
public record StreamingJsonReader(Table table, Workspace workspace) implements JsonBatchReader {
    @Override
    public FirstPass firstPass(List<DataFile> files, Flattening flattening, Consumer<Set<String>> keysOfRow) {
        ColumnProfiles profiles = new ColumnProfiles(table, flattening.rules(), workspace);
        long rows = new RecordBatch(
                        files.stream()
                                .map(file -> flattening.rows(file, keysOfRow))
                                .toList(),
                        profiles,
                        workspace)
                .profile();
        RecordBatch batch = new RecordBatch(
                files.stream().map(file -> flattening.rows(file, null)).toList(), profiles, workspace);
        return new FirstPass(profiles.names(), rows, columns -> {
            if (columns.isEmpty()) {
                batch.files().forEach(StreamingJsonReader::requireNoReject);
            }
            return batch.read(columns, false);
        });
    }

    /** With no columns there is no table to count rejects against, and the file would pass for an empty one. */
    private static void requireNoReject(FileContents<FileRow> rows) {
        if (rows.first(1).stream().findFirst().orElse(null) instanceof FileRow.Rejected rejected) {
            throw rows.file()
                    .failure(
                            rejected.place(),
                            ErrorCode.MALFORMED_INPUT,
                            "No record can be read. This one {}.",
                            rejected.reason());
        }
    }
}
