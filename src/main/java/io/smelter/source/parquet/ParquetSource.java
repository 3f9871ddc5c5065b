package io.smelter.source.parquet;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.typed.TypedFiles;
import io.smelter.warehouse.SqlFailure;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/** Reads Parquet files as one batch. DuckDB reads them in place, in a union with one branch for each file. */
public record ParquetSource(Headers headers, ColumnProfiles profiles, Workspace workspace) {
    /** Matches DuckDB's words for a file whose bytes are not what Parquet's are. */
    private static final Pattern DAMAGE = Pattern.compile(
            "(?i)magic bytes|too small to be|footer length|TProtocolException|Invalid Input Error|Invalid Error");

    public Batch read(List<DataFile> files) {
        return new TypedFiles(headers, profiles, workspace)
                .batch(files.stream().map(this::describe).toList());
    }

    private TypedFiles.Part describe(DataFile file) {
        try {
            return new ParquetFile(file, profiles, workspace).describe(headers.expected());
        } catch (IOException e) {
            throw file.unreadable(e);
        } catch (SqlFailure e) {
            workspace.load().requireNotCancelled();
            throw explained(file, e);
        }
    }

    /** Blames the file only where it is at fault. Any other failure, such as a lack of memory, keeps its own code and words. */
    private static Failure explained(DataFile file, SqlFailure failure) {
        if (failure.code() == ErrorCode.SQL_ERROR && failure.getMessage().contains("is encrypted")) {
            return file.failure(
                    0, ErrorCode.MALFORMED_INPUT, "The Parquet file is encrypted. Export it without encryption.");
        }
        if (failure.code() == ErrorCode.SQL_ERROR
                && DAMAGE.matcher(failure.getMessage()).find()) {
            return file.failure(
                    0,
                    ErrorCode.MALFORMED_INPUT,
                    "This is not a Parquet file, or it is damaged or cut short. Fetch it again, or set 'format'. {}",
                    failure.message());
        }
        return file.failure(0, failure.code(), "The Parquet file could not be read. {}", failure.message());
    }
}
