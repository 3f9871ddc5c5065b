package io.smelter.source.file;

import io.smelter.control.LoadedFile;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.DataFile;
import io.smelter.source.FileSet;
import io.smelter.source.PlacedFailure;
import io.smelter.source.Range;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * What one load does with a source's files.
 *
 * @param recorded those to note as loaded
 */
record FileChoice(List<DataFile> read, List<LoadedFile> recorded) {

    static FileChoice of(FileSet files, Table table, Range range, Consumer<String> warn) {
        if (!(table.extract() instanceof Extract.NewFiles)) {
            return new FileChoice(List.copyOf(files.present().keySet()), List.of());
        }
        return table.isKeylessAppend() ? appending(files, table, warn) : byKey(files, table, range, warn);
    }

    private static FileChoice byKey(FileSet files, Table table, Range range, Consumer<String> warn) {
        // Where the later file wins, one that comes late is followed by its successors again.
        boolean laterWins = table.write() instanceof Write.Merge merge
                && (merge.deletedWhen() != null
                        || (table.rules().latestBy() == null
                                && table.dimension().changedAt() == null));
        Set<String> present = files.presentByName().keySet();
        Optional<String> lastGone = files.loaded().stream()
                .map(LoadedFile::name)
                .filter(name -> laterWins && !present.contains(name))
                .max(Comparator.naturalOrder());
        Map<String, LoadedFile> last = files.lastLoadedByName();
        List<DataFile> read = new ArrayList<>();
        List<LoadedFile> recorded = new ArrayList<>();
        List<String> late = new ArrayList<>();
        files.present().forEach((file, now) -> {
            boolean precedesGone =
                    lastGone.filter(gone -> file.name().compareTo(gone) < 0).isPresent();
            if (!now.hasContentOf(last.get(file.name()))) {
                read.add(file);
                recorded.add(now);
                if (precedesGone) {
                    late.add(file.name());
                }
            } else if ((range instanceof Range.All && !precedesGone) || (laterWins && !read.isEmpty())) {
                read.add(file);
            }
        });
        if (!late.isEmpty()) {
            warn.accept("By name, " + Names.abridge(late) + " comes before " + lastGone.orElseThrow()
                    + ", which was loaded and is gone, so older rows may have replaced newer ones. Put the later files"
                    + " back and run a full refresh, or add latest_by.");
        }
        if (range instanceof Range.All && !hasAllEverLoaded(files)) {
            warn.accept("Some files that were loaded are gone or have changed, so their rows were not read again."
                    + lastGone.map(gone -> " Nor were the files before " + gone + ", which would have undone it.")
                            .orElse(""));
        }
        return new FileChoice(read, recorded);
    }

    private static boolean hasAllEverLoaded(FileSet files) {
        Map<String, LoadedFile> present = files.presentByName();
        return files.loaded().stream().allMatch(file -> file.hasContentOf(present.get(file.name())));
    }

    private static FileChoice appending(FileSet files, Table table, Consumer<String> warn) {
        Write.ChangedFiles policy = ((Write.Append) table.write()).changedFiles();
        boolean replaces = policy == Write.ChangedFiles.REPLACE;
        Map<String, LoadedFile> last = files.lastLoadedByName();
        Map<String, LoadedFile> present = files.presentByName();
        // Content whose rows were swapped out, or are about to be, is in the table no more.
        Map<String, String> holders = new HashMap<>();
        files.loaded().stream()
                .filter(file -> !replaces
                        || (file.hasContentOf(last.get(file.name()))
                                && file.hasContentOf(present.getOrDefault(file.name(), file))))
                .forEach(file -> holders.putIfAbsent(file.fingerprint(), file.name()));
        List<DataFile> read = new ArrayList<>();
        List<LoadedFile> recorded = new ArrayList<>();
        files.present().forEach((file, now) -> {
            LoadedFile before = last.get(file.name());
            if (now.hasContentOf(before)) {
                return;
            }
            if (before != null && policy == Write.ChangedFiles.REFUSE) {
                throw new PlacedFailure(
                        table.place(),
                        file.name() + " has changed since it was loaded, and appending it again could repeat rows. Add"
                                + " changed_files: replace if it is a correction, or changed_files: append if all its rows are new.");
            }
            String original = holders.putIfAbsent(now.fingerprint(), file.name());
            boolean isCopy = original != null && !(before != null && replaces);
            if (isCopy) {
                warn.accept(file.name() + " was passed over: the same content was loaded from " + original + ".");
            } else {
                read.add(file);
            }
            // A copy has to load after all if its original is ever replaced.
            if (!isCopy || !replaces) {
                recorded.add(now);
            }
        });
        return new FileChoice(read, recorded);
    }
}
