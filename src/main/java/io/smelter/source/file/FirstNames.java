package io.smelter.source.file;

import io.smelter.control.state.LoadedFile;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.FileOrder;
import io.smelter.source.store.FileSet;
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
final class FirstNames {
    private final FileSet files;

    /** By identity, the first name of each loaded file that has left its path. */
    private final Map<String, String> departed = new HashMap<>();

    FirstNames(FileSet files) {
        this.files = files;
        Map<String, LoadedFile> present = files.presentByName();
        files.loaded().stream()
                .filter(file -> !present.containsKey(file.name()))
                .forEach(file -> departed.putIfAbsent(file.identity(), file.name()));
    }

    String of(LoadedFile file) {
        return departed.getOrDefault(file.identity(), file.name());
    }

    /** Describes the first file to be read that, by the first names, would come before a file that it now follows. */
    Optional<String> outOfOrder(List<DataFile> read) {
        Set<DataFile> isRead = Set.copyOf(read);
        Set<String> stillHere =
                files.present().values().stream().map(LoadedFile::identity).collect(Collectors.toSet());
        String lastGone = departed.entrySet().stream()
                .filter(file -> !stillHere.contains(file.getKey()))
                .map(Map.Entry::getValue)
                .max(FileOrder::compare)
                .orElse("");
        String latest = "";
        for (Map.Entry<DataFile, LoadedFile> file : files.present().entrySet()) {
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
