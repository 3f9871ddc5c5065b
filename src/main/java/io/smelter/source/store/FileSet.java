package io.smelter.source.store;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.LoadedFile;
import io.smelter.control.state.SourceMetadata;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.FileListing;
import io.smelter.source.input.FileOrder;
import io.smelter.sql.Names;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The files that a source's glob matches now, and those that its table has loaded.
 *
 * @param present those that are ready, in {@link FileOrder}
 * @param unready why each of the others is not, by name
 * @param loaded oldest first; a path is there once for each content that it had
 */
public record FileSet(Map<DataFile, LoadedFile> present, Map<String, String> unready, List<LoadedFile> loaded) {
    public static final FileSet NONE = new FileSet(Map.of(), Map.of(), List.of());

    /**
     * Fingerprints the files that are ready. One that has the content it was loaded with is whole, whatever its marker or
     * its age.
     *
     * @param obstacle says why a file is not ready
     */
    public static FileSet of(
            FileListing listing, Function<DataFile, Optional<String>> obstacle, List<LoadedFile> loaded) {
        Map<String, LoadedFile> last = lastByName(loaded);
        Map<DataFile, LoadedFile> present = new LinkedHashMap<>();
        Map<String, String> unready = new TreeMap<>(FileOrder::compare);
        listing.unfinished().forEach(name -> unready.put(name, "still being written, by its name"));
        for (DataFile file : listing.files()) {
            LoadedFile known = last.get(file.name());
            if (known != null && known.stamp().equals(file.stamp())) {
                present.put(file, known);
                continue;
            }
            Optional<String> why = obstacle.apply(file);
            LoadedFile now = why.isEmpty() || known != null
                    ? new LoadedFile(file.name(), file.stamp(), file.fingerprint())
                    : null;
            if (now != null && (why.isEmpty() || now.hasContentOf(known))) {
                present.put(file, now);
            } else {
                unready.put(file.name(), why.orElseThrow());
            }
        }
        return new FileSet(present, unready, loaded);
    }

    /**
     * Why a table that has been loaded has to stay as it is for now. A read of all files waits if it would lack one that the
     * last read had, since a file that is not ready may be its successor. A merge of new files waits for a loaded file
     * that is being written again, since earlier files could undo its rows.
     */
    public Optional<String> reasonToWait(Table table, SourceMetadata last) {
        if (unready.isEmpty()) {
            return Optional.empty();
        }
        boolean waits = table.extract() instanceof Extract.NewFiles
                ? table.write() instanceof Write.Merge
                        && loaded.stream().map(LoadedFile::name).anyMatch(unready::containsKey)
                : last.files() == null || !presentByName().keySet().containsAll(last.files());
        return waits
                ? Optional.of(
                        "The table waits for files that are not ready, and keeps its rows: " + describeUnready() + ".")
                : Optional.empty();
    }

    public String describeUnready() {
        return Names.abridge(unready.entrySet().stream()
                .map(file -> file.getKey() + " (" + file.getValue() + ")")
                .toList());
    }

    public Map<String, LoadedFile> presentByName() {
        return lastByName(present.values());
    }

    public Map<String, LoadedFile> lastLoadedByName() {
        return lastByName(loaded);
    }

    private static Map<String, LoadedFile> lastByName(Collection<LoadedFile> loaded) {
        return loaded.stream().collect(Collectors.toMap(LoadedFile::name, file -> file, (earlier, later) -> later));
    }

    /** Changes when any file's name or content does. Stored hashes depend on its order, which is that of plain text. */
    public String summary() {
        return present.values().stream()
                .sorted(Comparator.comparing(LoadedFile::name))
                .map(file -> file.name() + "=" + file.fingerprint())
                .collect(joining("/"));
    }

    public boolean wasLoaded(String name) {
        return loaded.stream().anyMatch(file -> file.name().equals(name));
    }
}
