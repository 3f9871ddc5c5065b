package io.smelter.source.json.scan;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.json.JsonBatchReader;
import io.smelter.source.record.ColumnProfile;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.Field;
import io.smelter.source.record.RecordBatch;
import io.smelter.source.scan.FileSplit;
import io.smelter.source.scan.InPlaceRead;
import io.smelter.source.store.FileListing;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Scans JSON Lines files on all cores, merges what the scanners found, and builds the call of DuckDB's {@code read_json}. */
final class ScannedJsonLines {
    private final List<DataFile> files;
    private final ColumnProfiles profiles;
    private final Workspace workspace;
    private final Map<String, TextShape> shapes = new HashMap<>();
    private final Set<String> withFractions = new HashSet<>();
    private final Map<DataFile, Long> rowsByFile = new HashMap<>();

    ScannedJsonLines(List<DataFile> files, ColumnProfiles profiles, Workspace workspace) {
        this.files = files;
        this.profiles = profiles;
        this.workspace = workspace;
    }

    /** Gives nothing unless every file is regular. */
    Optional<JsonBatchReader.FirstPass> firstPass() {
        return areRegular()
                ? Optional.of(new JsonBatchReader.FirstPass(profiles.names(), rows(), this::read))
                : Optional.empty();
    }

    private long rows() {
        return rowsByFile.values().stream().mapToLong(Long::longValue).sum();
    }

    private boolean areRegular() {
        if (files.stream().anyMatch(file -> FileListing.isPattern(file.path().toString()))) {
            return false;
        }
        Predicate<String> isParsed = profiles.parsedNames();
        List<FileSplit> splits = files.stream()
                .flatMap(file -> FileSplit.cut(file, FileSplit.DEFAULT_BYTES).stream())
                .toList();
        // The splits are scanned in rounds, so that memory use does not grow with the file.
        int round = 8 * Runtime.getRuntime().availableProcessors();
        for (int from = 0; from < splits.size(); from += round) {
            workspace.load().requireNotCancelled();
            List<Optional<JsonLinesScanner>> scans =
                    splits.subList(from, Math.min(from + round, splits.size())).parallelStream()
                            .map(split -> Optional.of(new JsonLinesScanner(split, isParsed))
                                    .filter(JsonLinesScanner::isRegular))
                            .toList();
            if (!scans.stream().allMatch(scan -> scan.isPresent() && merge(scan.get()))) {
                return false;
            }
        }
        return !profiles.names().isEmpty()
                && profiles.names().stream().map(profiles::of).allMatch(this::isExact);
    }

    /** Adds a split's findings to the profiles. Gives false if its keys cannot be columns as they are. */
    private boolean merge(JsonLinesScanner scan) {
        rowsByFile.merge(scan.split().file(), scan.rows(), Long::sum);
        scan.keys().forEach((name, key) -> {
            ColumnProfile profile = profiles.of(name);
            key.kinds.forEach(profile::note);
            if (key.kinds.contains(Field.Kind.NUMBER)) {
                profile.noteNumber(key.wholeDigits, key.scale);
            }
            if (key.scale > 0) {
                withFractions.add(name);
            }
            if (profile.isParsed()) {
                shapes.merge(name, key.shape, TextShape::and);
            }
        });
        return profiles.names().size() <= Limits.COLUMNS
                && scan.keys().keySet().stream()
                        .allMatch(name ->
                                !name.isEmpty() && profiles.of(name).name().equals(name));
    }

    /** Says whether DuckDB keeps the column's values. It drops a fraction's last zeros, which text and rules would see. */
    private boolean isExact(ColumnProfile column) {
        return !column.reformatsNumbers()
                && (!withFractions.contains(column.name())
                        || profiles.isOnlyANumber(column.name())
                        || !column.type().isText());
    }

    private Batch read(List<String> names) {
        Session intake = workspace.intake();
        List<ColumnProfile> columns = names.stream().map(profiles::of).toList();
        profiles.noteTypedColumns();
        InPlaceRead read = new InPlaceRead(
                files,
                files.stream().map(file -> rowsByFile.getOrDefault(file, 0L)).toList(),
                0,
                intake.dialect());
        return RecordBatch.typed(
                        intake,
                        columns,
                        select(read, columns, read.trace()),
                        select(read, columns, read.traceWithLines()),
                        rows(),
                        shapes)
                .withDoubt(Batch.Doubt.NONE);
    }

    private static Query select(InPlaceRead read, List<ColumnProfile> columns, String trace) {
        String types = columns.stream()
                .map(column -> quote(column.name()) + ": " + (column.type().isInteger() ? "'bigint'" : "'varchar'"))
                .collect(joining(", "));
        String aliases =
                IntStream.range(0, columns.size()).mapToObj(RecordBatch::alias).collect(joining(", "));
        return Query.of(
                ("select %s, %s from read_json(%s, format = 'newline_delimited', records = true, compression = 'uncompressed',"
                                + " hive_partitioning = false, columns = {%s}) t(%1$s)")
                        .formatted(aliases, trace, read.paths(), types));
    }
}
