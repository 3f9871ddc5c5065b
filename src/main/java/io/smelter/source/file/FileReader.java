package io.smelter.source.file;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Batch;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.archive.Compression;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.avro.AvroSource;
import io.smelter.source.csv.CsvBatchReader;
import io.smelter.source.csv.CsvSource;
import io.smelter.source.csv.StreamingCsvReader;
import io.smelter.source.csv.scan.InPlaceCsvReader;
import io.smelter.source.fixed.FixedWidthSource;
import io.smelter.source.grid.GridSource;
import io.smelter.source.grid.workbook.Workbooks;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.JsonBatchReader;
import io.smelter.source.json.JsonSource;
import io.smelter.source.json.StreamingJsonReader;
import io.smelter.source.json.scan.InPlaceJsonReader;
import io.smelter.source.layout.Headers;
import io.smelter.source.parquet.ParquetSource;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.RecordBatch;
import io.smelter.source.store.FileSet;
import io.smelter.source.xml.XmlSyntax;
import java.util.List;

/**
 * Reads local files into a batch, whether they come from a store, a URL or a push.
 *
 * <p>For CSV and JSON, DuckDB reads the files in place if a scan can prove them regular; otherwise a Java parser streams
 * them. The in-place readers only add speed: the fallbacks give the same rows alone.
 */
public final class FileReader {
    private FileReader() {}

    public static Batch read(List<DataFile> files, FileOptions options, ReadRequest request, Workspace workspace) {
        List<DataFile> expanded = files.stream()
                .flatMap(file -> ZipArchive.expanded(file, options.format(), workspace).stream())
                .toList();
        FolderColumns folders = FolderColumns.of(files.isEmpty() ? FileSet.NONE : request.files(), expanded);
        folders.requireUnmasked(request.table());
        Headers headers = new Headers(
                request.table().rules(), request.loadedColumns(), request.files(), folders.names(), workspace::warn);
        if (files.isEmpty()) {
            return new RecordBatch(List.of(), new ColumnProfiles(request.table(), workspace), workspace)
                    .read(headers.known(), false);
        }
        Batch batch = parse(expanded, options, headers, request, workspace);
        return folders.addTo(batch, expanded).withWrittenNames(headers.writtenNames());
    }

    private static Batch parse(
            List<DataFile> files, FileOptions options, Headers headers, ReadRequest request, Workspace workspace) {
        ColumnProfiles profiles = new ColumnProfiles(request.table(), workspace);
        Format format = commonFormat(files, options);
        List<DataFile> unpacked = files.stream()
                .map(file -> Compression.unpacked(file.withFormat(formatOf(file, options)), workspace))
                .toList();
        return switch (format) {
            case CSV, TSV -> {
                CsvBatchReader fallback =
                        new StreamingCsvReader(options, request.table().rules(), workspace);
                yield new CsvSource(options, headers, workspace, new InPlaceCsvReader(workspace, fallback))
                        .read(unpacked);
            }
            case FIXED -> new FixedWidthSource(options, headers, workspace).read(unpacked);
            case JSON, JSONL -> {
                JsonBatchReader fallback = new StreamingJsonReader(request.table(), workspace);
                JsonBatchReader reader = new InPlaceJsonReader(options, request.table(), workspace, fallback);
                yield new JsonSource(options, request, workspace, reader).read(unpacked, headers);
            }
            case XML -> XmlSyntax.read(unpacked, options, headers, request, workspace);
            case PARQUET -> new ParquetSource(headers, profiles, workspace).read(unpacked);
            case AVRO -> new AvroSource(options, request.table(), headers, profiles, workspace).read(unpacked);
            case XLSX, XLS, HTML -> new GridSource(options, headers, profiles, workspace).read(unpacked);
        };
    }

    public static Format formatOf(DataFile file, FileOptions options) {
        if (options.format() != null) {
            return options.format();
        }
        // Windows and many servers give CSV the media type of xls.
        boolean isMislabelled = file.format() == Format.XLS
                && Format.ofFileName(file.name()).orElse(Format.CSV) != Format.XLS
                && !Workbooks.isWorkbook(file);
        return file.format() == null || isMislabelled ? Format.CSV : file.format();
    }

    private static Format commonFormat(List<DataFile> files, FileOptions options) {
        DataFile first = files.get(0);
        Format format = formatOf(first, options);
        for (DataFile file : files) {
            if (family(formatOf(file, options)) != family(format)) {
                throw file.failure(
                        0,
                        ErrorCode.AMBIGUOUS_LAYOUT,
                        "This file is {}, but {} is {}, and a table reads one format. Narrow 'file', or set 'format'.",
                        safe(formatOf(file, options)),
                        safe(first.name()),
                        safe(format));
            }
        }
        options.inapplicableOption(format).ifPresent(sentence -> {
            throw first.failure(0, ErrorCode.INVALID_PROJECT, "{}", safe(sentence));
        });
        return format;
    }

    private static Format family(Format format) {
        return switch (format) {
            case TSV -> Format.CSV;
            case JSONL -> Format.JSON;
            case XLS -> Format.XLSX;
            default -> format;
        };
    }
}
