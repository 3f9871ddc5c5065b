package io.smelter.source.json;

import io.smelter.project.Table;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.FileRow;
import io.smelter.source.record.RecordBatch;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads records whose values are all text, as XML's are, in one pass. It takes the columns from the first rows, and
 * streams every row into intake while it profiles them. Only if a later row has another column are the files read again.
 */
public record OnePassReader(Table table, Workspace workspace) implements JsonBatchReader {
    private static final int SAMPLE_ROWS = 1000;

    @Override
    public FirstPass firstPass(List<DataFile> files, Flattening flattening, Consumer<Set<String>> keysOfRow) {
        ColumnProfiles profiles = new ColumnProfiles(table, flattening.rules(), workspace);
        flattening
                .rows(files.get(0), null)
                .map(row -> {
                    if (row instanceof FileRow.Valid valid
                            && profiles.names().size() <= Limits.COLUMNS
                            && valid.fields().size() <= Limits.COLUMNS) {
                        valid.fields().forEach(field -> profiles.of(field.name()));
                    }
                    return row.place();
                })
                .first(SAMPLE_ROWS);
        List<String> sampled = profiles.names();
        if (sampled.isEmpty() || sampled.size() > Limits.COLUMNS) {
            return new StreamingJsonReader(table, workspace).firstPass(files, flattening, keysOfRow);
        }
        RecordBatch.Received received =
                batch(files, flattening, keysOfRow, profiles).receiveWhileProfiling(sampled);
        return new FirstPass(profiles.names(), received.validRows(), columns -> {
            if (!columns.equals(sampled)) {
                return batch(files, flattening, null, profiles).read(columns, false);
            }
            profiles.noteTypedColumns();
            return RecordBatch.typed(
                    workspace.intake(),
                    columns.stream().map(profiles::of).toList(),
                    received.text(),
                    received.text(),
                    received.rows(),
                    Map.of());
        });
    }

    private RecordBatch batch(
            List<DataFile> files,
            Flattening flattening,
            @Nullable Consumer<Set<String>> keysOfRow,
            ColumnProfiles profiles) {
        return new RecordBatch(
                files.stream().map(file -> flattening.rows(file, keysOfRow)).toList(), profiles, workspace);
    }
}
