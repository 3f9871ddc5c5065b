package io.smelter.source.file;

import io.smelter.control.state.LoadedFile;
import io.smelter.source.store.FileOrder;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.StoredFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The names under which a keyed table's files were first loaded. Where the later file wins, a file that is renamed or moved
 * within the pattern, as into {@code done/}, gets another place in the order, and its old rows could win over newer ones.
 */
final class OriginalNames {
    private final FileSet files;

    /** By identity, the first name of each loaded file that has left its path. */
    private final Map<String, String> gone = new HashMap<>();

    OriginalNames(FileSet files) {
        this.files = files;
        Map<String, LoadedFile> present = files.presentByName();
        files.loaded().stream()
                .filter(file -> !present.containsKey(file.name()))
                .forEach(file -> gone.putIfAbsent(file.identity(), file.name()));
    }

    String of(LoadedFile file) {
        return gone.getOrDefault(file.identity(), file.name());
    }

    /** Describes the first file to be read that now follows a file which, by their original names, it came before. */
    Optional<String> outOfOrder(List<StoredFile> read) {
        Set<StoredFile> isRead = Set.copyOf(read);
        Set<String> stillHere =
                files.present().values().stream().map(LoadedFile::identity).collect(Collectors.toSet());
        String lastGone = gone.entrySet().stream()
                .filter(file -> !stillHere.contains(file.getKey()))
                .map(Map.Entry::getValue)
                .max(FileOrder::compare)
                .orElse("");
        String latest = "";
        for (Map.Entry<StoredFile, LoadedFile> file : files.present().entrySet()) {
            String name = file.getKey().name();
            String first = of(file.getValue());
            String newer = FileOrder.compare(lastGone, latest) > 0 ? lastGone : latest;
            if (!first.equals(name) && isRead.contains(file.getKey()) && FileOrder.compare(first, newer) < 0) {
                return Optional.of(name + " was loaded as " + first + ", which comes before " + newer);
            }
            latest = FileOrder.compare(first, latest) > 0 ? first : latest;
        }
        return Optional.empty();
    }
}
