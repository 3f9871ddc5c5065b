package io.smelter.source.file;

import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Batch;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.csv.CsvSource;
import io.smelter.source.grid.GridSource;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.JsonSource;
import io.smelter.source.layout.Headers;
import io.smelter.source.parquet.ParquetSource;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.RecordBatch;
import java.util.List;
import java.util.Objects;

/** The one way from files to a batch, be they from the data folder or spooled from elsewhere. */
public final class FileReader {
    private FileReader() {}

    public static Batch read(List<DataFile> files, FileOptions options, ReadRequest request, Workspace workspace) {
        Headers headers = new Headers(request.table().rules(), request.loadedColumns(), request.files());
        ColumnProfiles profiles = new ColumnProfiles(request.table(), workspace);
        if (files.isEmpty()) {
            return new RecordBatch(List.of(), profiles, workspace).read(headers.known(), false);
        }
        workspace.checkAtEnd(() -> files.forEach(DataFile::requireUnchanged));
        Format format = commonFormat(files, options);
        List<DataFile> plain = files.stream()
                .map(file -> Gzip.unpacked(
                        new DataFile(file.name(), file.path(), file.stamp(), formatOf(file, options)), workspace))
                .toList();
        return switch (format) {
            case CSV, TSV -> new CsvSource(options, headers, workspace).read(plain);
            case JSON, JSONL -> new JsonSource(options, request, headers, workspace).read(plain);
            case PARQUET -> new ParquetSource(headers, profiles, workspace).read(plain);
            case XLSX, HTML -> new GridSource(options, headers, profiles, workspace).read(plain);
        };
    }

    public static Format formatOf(DataFile file, FileOptions options) {
        return Objects.requireNonNullElse(options.format(), Objects.requireNonNullElse(file.format(), Format.CSV));
    }

    private static Format commonFormat(List<DataFile> files, FileOptions options) {
        DataFile first = files.get(0);
        Format format = formatOf(first, options);
        for (DataFile file : files) {
            if (family(formatOf(file, options)) != family(format)) {
                throw file.failure(
                        0,
                        "This file is %s, but %s is %s, and a table reads one format. Narrow 'file', or set 'format'."
                                .formatted(formatOf(file, options), first.name(), format));
            }
        }
        options.inapplicableOption(format).ifPresent(sentence -> {
            throw first.failure(0, sentence);
        });
        return format;
    }

    private static Format family(Format format) {
        return switch (format) {
            case TSV -> Format.CSV;
            case JSONL -> Format.JSON;
            default -> format;
        };
    }
}
