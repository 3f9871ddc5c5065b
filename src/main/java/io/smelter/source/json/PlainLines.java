package io.smelter.source.json;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.record.ColumnProfile;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.Field;
import io.smelter.source.record.RecordBatch;
import io.smelter.source.scan.FileSplit;
import io.smelter.source.scan.InPlaceRead;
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

/** JSON Lines that {@link LineScan} has proved plain, which DuckDB reads where they lie. */
final class PlainLines {
    private final ColumnProfiles profiles;
    private final Workspace workspace;
    private final Map<String, TextShape> shapes = new HashMap<>();
    private final Set<String> withFractions = new HashSet<>();
    private final Map<DataFile, Long> rowsByFile = new HashMap<>();

    PlainLines(ColumnProfiles profiles, Workspace workspace) {
        this.profiles = profiles;
        this.workspace = workspace;
    }

    long rows() {
        return rowsByFile.values().stream().mapToLong(Long::longValue).sum();
    }

    boolean proves(List<DataFile> files, int sliceBytes) {
        if (files.stream().anyMatch(file -> DataFile.isPattern(file.path().toString()))) {
            return false;
        }
        Predicate<String> isParsed = profiles.parsedNames();
        List<FileSplit> slices = files.stream()
                .flatMap(file -> FileSplit.cut(file, sliceBytes).stream())
                .toList();
        // In rounds, so that what is held does not grow with the file.
        int round = 8 * Runtime.getRuntime().availableProcessors();
        for (int from = 0; from < slices.size(); from += round) {
            workspace.load().requireNotCancelled();
            List<Optional<LineScan>> scans =
                    slices.subList(from, Math.min(from + round, slices.size())).parallelStream()
                            .map(slice ->
                                    Optional.of(new LineScan(slice, isParsed)).filter(LineScan::isPlain))
                            .toList();
            if (!scans.stream().allMatch(scan -> scan.isPresent() && take(scan.get()))) {
                return false;
            }
        }
        return !profiles.names().isEmpty()
                && profiles.names().stream().map(profiles::of).allMatch(this::isExact);
    }

    /** False if the keys cannot be columns as they are. */
    private boolean take(LineScan scan) {
        rowsByFile.merge(scan.slice().file(), scan.rows(), Long::sum);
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

    /** DuckDB drops a fraction's last zeros, which would show in text, and to rules and formats. */
    private boolean isExact(ColumnProfile column) {
        return !column.reformatsNumbers()
                && (!withFractions.contains(column.name())
                        || profiles.isOnlyANumber(column.name())
                        || !column.type().isText());
    }

    Batch read(List<DataFile> files, List<String> names) {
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
