package io.smelter.source.file;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.FileOrder;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one load of new files does with a source's files.
 *
 * @param recorded those to note as loaded
 */
record FileChoice(List<DataFile> read, List<LoadedFile> recorded) {

    /** For a table with a key, where reading a file twice repeats no row. */
    static FileChoice byKey(Source.File source, ReadRequest request, Workspace workspace) {
        FileSet files = request.files();
        Table table = request.table();
        boolean readsAll = request.range() instanceof Range.All;
        boolean deletes = table.write() instanceof Write.Merge merge && merge.deletedWhen() != null;
        // A file that comes late to a merge is followed by its successors again, which win at least its ties.
        boolean laterWins = deletes
                || (table.write() instanceof Write.Merge
                        && table.rules().latestBy() == null
                        && table.dimension().changedAt() == null);
        Set<String> present = files.presentByName().keySet();
        FirstNames firstNames = new FirstNames(files);
        Optional<String> lastGone = files.loaded().stream()
                .filter(file -> laterWins && !present.contains(file.name()))
                .map(firstNames::of)
                .max(FileOrder::compare);
        Map<String, LoadedFile> last = files.lastLoadedByName();
        List<DataFile> read = new ArrayList<>();
        List<LoadedFile> recorded = new ArrayList<>();
        List<String> late = new ArrayList<>();
        files.present().forEach((file, now) -> {
            boolean precedesGone = lastGone.filter(gone -> FileOrder.compare(file.name(), gone) < 0)
                    .isPresent();
            if (!now.hasContentOf(last.get(file.name()))) {
                read.add(file);
                recorded.add(now);
                if (precedesGone) {
                    late.add(file.name());
                }
            } else if (!precedesGone && (readsAll || (table.write() instanceof Write.Merge && !read.isEmpty()))) {
                read.add(file);
            }
        });
        Optional<String> question = late.isEmpty()
                ? firstNames
                        .outOfOrder(read)
                        .map(renamed -> "A renamed file could undo newer rows: " + renamed
                                + ". Keep loaded files out of the pattern or, if the new names give the right order, add"
                                + " late_files: load to the source.")
                : Optional.of("A late file could undo newer rows: by name, " + Names.abridge(late) + " comes before "
                        + lastGone.orElseThrow()
                        + ", which was loaded and is gone. Put the later files back or, if a file that"
                        + " arrives later is newer, add late_files: load to the source.");
        if (laterWins && question.isPresent() && !source.loadsLateFiles()) {
            Runnable ask = () -> {
                throw new PlacedFailure(source.place(), question.get());
            };
            // A new key is harmless, unless the file that is gone may have deleted it. A renamed file can also win over
            // a new one in the same batch, which changes no stored row.
            if (deletes
                    || (late.isEmpty()
                            && recorded.stream()
                                    .anyMatch(file -> firstNames.of(file).equals(file.name())))) {
                ask.run();
            }
            workspace.checkOnOverwrite(ask);
        }

        if (readsAll && !hasAllEverLoaded(files)) {
            workspace.warn("Some files that were loaded are gone or have changed, so their rows were not read again."
                    + lastGone.map(gone -> " Nor were the files before " + gone + ", which would have undone it.")
                            .orElse(""));
        }
        return new FileChoice(read, recorded);
    }

    private static boolean hasAllEverLoaded(FileSet files) {
        Map<String, LoadedFile> present = files.presentByName();
        return files.loaded().stream().allMatch(file -> file.hasContentOf(present.get(file.name())));
    }
}
