package io.smelter.source.json;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.validate.MaskedPaths;
import io.smelter.source.Batch;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.FileRow;
import io.smelter.sql.Names;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads files of nested records as one batch: checks their keys against the definition, and leaves the rows to the reader. */
public record JsonSource(
        FileOptions options, RecordSyntax syntax, ReadRequest request, Workspace workspace, JsonBatchReader reader) {
    private static final int SAMPLE_ROWS = 100;

    /** Makes the source for JSON and JSON Lines. */
    public JsonSource(FileOptions options, ReadRequest request, Workspace workspace, JsonBatchReader reader) {
        this(options, new JsonSyntax(options), request, workspace, reader);
    }

    public Batch read(List<DataFile> files, Headers written) {
        Table table = request.table();
        Flattening flattening = new Flattening(options, syntax, files, request, workspace);
        MaskedPaths.of(table, flattening.explosion().map(Explosion::outerKeys).orElse(Set.of()), syntax::maskedPlace)
                .exposure()
                .ifPresent(sentence -> {
                    throw new PlacedFailure(table.place(), ErrorCode.UNMASKED_VALUES, "{}", safe(sentence));
                });
        Headers headers = written.withRules(flattening.rules());
        // The first rows mostly show all findings, which saves repeating the pass.
        flattening.rows(files.get(0), null).map(FileRow::place).first(SAMPLE_ROWS);
        while (true) {
            int findings = flattening.findings().size();
            flattening.displaced().clear();
            MissingKeyCheck missingKeys = new MissingKeyCheck(request, headers.known(), files, flattening, workspace);
            JsonBatchReader.FirstPass firstPass = reader.firstPass(files, flattening, missingKeys::noteKeys);
            if (flattening.findings().size() == findings) {
                flattening
                        .explosion()
                        .ifPresent(explosion -> requireUnambiguousKeys(files.get(0), explosion, firstPass.keys()));
                flattening.displaced().forEach(this::warnOfDisplaced);
                return firstPass
                        .batch()
                        .apply(columns(files, headers, firstPass.keys(), firstPass.rows(), missingKeys));
            }
        }
    }

    private void warnOfDisplaced(String key) {
        workspace.warn(Message.of(
                "The key '{}' was not loaded, because a declared column has its name. To keep it, declare a column with from: $.{}",
                safe(key),
                safe(key)));
    }

    private void requireUnambiguousKeys(DataFile file, Explosion explosion, List<String> found) {
        for (ColumnRule column : request.table().rules().columns()) {
            String inner = explosion.qualified(syntax.plainName(column.from()));
            if (explosion.isOuter(column.from()) && Names.contains(found, inner)) {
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
    private List<String> columns(
            List<DataFile> files, Headers headers, List<String> found, long rows, MissingKeyCheck missingKeys) {
        List<String> expected = headers.expected();
        List<String> absent = headers.known().stream()
                .filter(name -> !Names.contains(found, name))
                // A table that is recreated follows its source, and so keeps only the columns that it declares.
                .filter(name -> rows == 0
                        || !(request.table().write() instanceof Write.Recreate)
                        || headers.rules().columns().stream()
                                .anyMatch(column -> column.from().equalsIgnoreCase(name)))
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
