package io.smelter.source;

import static java.util.stream.Collectors.joining;

import io.smelter.control.LoadedFile;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.project.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The files that a source's glob matches now, and those that its table has loaded.
 *
 * @param loaded oldest first; a path is there once for each content that it had
 */
public record FileSet(Map<DataFile, LoadedFile> present, List<LoadedFile> loaded) {
    public static final FileSet NONE = new FileSet(Map.of(), List.of());

    /**
     * What one load does with the files.
     *
     * @param recorded those to note as loaded: the ones read, and copies that were passed over
     */
    record Choice(List<DataFile> read, List<LoadedFile> recorded) {}

    static FileSet of(List<DataFile> files, List<LoadedFile> loaded) {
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

    private static Map<String, LoadedFile> lastByName(List<LoadedFile> loaded) {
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

    Choice choose(Table table, Range range, Consumer<String> warn) {
        if (!(table.extract() instanceof Extract.NewFiles)) {
            return new Choice(List.copyOf(present.keySet()), List.of());
        }
        Map<String, LoadedFile> last = lastByName(loaded);
        Map<String, String> nameByContent = new HashMap<>();
        loaded.forEach(file -> nameByContent.putIfAbsent(file.fingerprint(), file.name()));
        // In a merge the later file wins, so one that comes late is followed by its successors again.
        boolean ordersByFile = table.write() instanceof Write.Merge
                && table.rules().latestBy() == null
                && table.dimension().changedAt() == null;
        List<DataFile> read = new ArrayList<>();
        List<LoadedFile> recorded = new ArrayList<>();
        present.forEach((file, now) -> {
            LoadedFile before = last.get(file.name());
            if (before != null && before.fingerprint().equals(now.fingerprint())) {
                if (range instanceof Range.All || (ordersByFile && !read.isEmpty())) {
                    read.add(file);
                }
                return;
            }
            recorded.add(now);
            String original = nameByContent.putIfAbsent(now.fingerprint(), file.name());
            if (!table.isKeylessAppend() || isAppendable(table, file, before != null, original, warn)) {
                read.add(file);
            }
        });
        return new Choice(read, recorded);
    }

    private static boolean isAppendable(
            Table table, DataFile file, boolean changed, @Nullable String original, Consumer<String> warn) {
        Write.ChangedFiles policy = ((Write.Append) table.write()).changedFiles();
        if (changed && policy == Write.ChangedFiles.REFUSE) {
            throw new PlacedFailure(
                    table.place(),
                    file.name() + " has changed since it was loaded, and appending it again could repeat rows. Add"
                            + " changed_files: replace if it is a correction, or changed_files: append if all its rows are new.");
        }
        if (original == null || (changed && policy == Write.ChangedFiles.REPLACE)) {
            return true;
        }
        warn.accept(file.name() + " was passed over: the same content was loaded from " + original + ".");
        return false;
    }
}
