package io.smelter.source.store;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.LoadedFile;
import io.smelter.control.state.SourceMetadata;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.project.Write;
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
 * @param present the files that are ready, in {@link FileOrder}
 * @param unready for each file that is not ready, its name and the reason
 * @param loaded oldest first; a path is there once for each content that it had
 */
public record FileSet(Map<StoredFile, LoadedFile> present, Map<String, String> unready, List<LoadedFile> loaded) {
    public static final FileSet NONE = new FileSet(Map.of(), Map.of(), List.of());

    /**
     * Fingerprints the files that are ready. A file whose version is the one that was loaded is not read. A file that still
     * has the content that it was loaded with is complete, whatever its marker or its age.
     */
    public static FileSet of(
            FileListing listing, Function<StoredFile, Optional<String>> whyNotReady, List<LoadedFile> loaded) {
        Map<String, LoadedFile> last = lastByName(loaded);
        Map<StoredFile, LoadedFile> present = new LinkedHashMap<>();
        Map<String, String> unready = new TreeMap<>(FileOrder::compare);
        listing.unfinished().forEach(name -> unready.put(name, "still being written, by its name"));
        for (StoredFile file : listing.files()) {
            LoadedFile known = last.get(file.name());
            if (known != null && known.stamp().equals(file.stamp())) {
                present.put(file, known);
                continue;
            }
            Optional<String> why = whyNotReady.apply(file);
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
     * Says why a loaded table has to stay as it is for now. A read of all files waits if it would lack a file that the last
     * read had, because a file that is not ready may be its replacement. A merge of new files waits for a loaded file that
     * is being written again, because earlier files could undo its rows.
     */
    public Optional<String> reasonToWait(Table table, SourceMetadata last) {
        if (unready.isEmpty()) {
            return Optional.empty();
        }
        boolean waits = table.extract() instanceof Extract.NewFiles
                ? table.write() instanceof Write.Merge
                        && loaded.stream().map(LoadedFile::name).anyMatch(this::isUnready)
                : last.files() == null || !presentByName().keySet().containsAll(last.files());
        return waits
                ? Optional.of(
                        "The table waits for files that are not ready, and keeps its rows: " + describeUnready() + ".")
                : Optional.empty();
    }

    private boolean isUnready(String name) {
        return unready.containsKey(name) || unready.containsKey(name.replaceFirst("(?is)(\\.zip)/.*", "$1"));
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

    /** Gives text that changes with any file's name or content. Stored hashes depend on its order, that of plain text. */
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
