package io.smelter.source;

import static java.util.stream.Collectors.joining;

import io.smelter.control.LoadedFile;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * The files that a source's glob matches now, and those that its table has loaded.
 *
 * @param loaded oldest first; a path is there once for each content that it had
 */
public record FileSet(Map<DataFile, LoadedFile> present, List<LoadedFile> loaded) {
    public static final FileSet NONE = new FileSet(Map.of(), List.of());

    public static FileSet of(List<DataFile> files, List<LoadedFile> loaded) {
        Map<String, LoadedFile> last = lastByName(loaded);
        Map<DataFile, LoadedFile> present = new LinkedHashMap<>();
        for (DataFile file : files) {
            LoadedFile known = last.get(file.name());
            present.put(
                    file,
                    known != null && known.stamp().equals(file.stamp())
                            ? known
                            : new LoadedFile(file.name(), file.stamp(), file.fingerprint()));
        }
        return new FileSet(present, loaded);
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

    /** Changes when any file's name or content does. */
    public String summary() {
        return present.values().stream()
                .map(file -> file.name() + "=" + file.fingerprint())
                .collect(joining("/"));
    }

    public boolean wasLoaded(String name) {
        return loaded.stream().anyMatch(file -> file.name().equals(name));
    }
}
