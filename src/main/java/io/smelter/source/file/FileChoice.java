package io.smelter.source.file;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.store.FileOrder;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.StoredFile;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The files that one load of {@code new_files} reads, and those that it records as loaded.
 *
 * <p>{@link AppendedFiles} chooses for a table without a key. For one with a key, {@link #byKey} goes through the files
 * in name order:
 *
 * <ol>
 *   <li>A new or changed file is read and recorded.
 *   <li>In a merge, the loaded files after it are read again, so that later files still win. A full read takes all.
 *   <li>A loaded file that is gone cannot be read again. Where the later file wins, loaded files before it are
 *       therefore skipped, and a new file before it is late.
 *   <li>A late or renamed file fails the load if it could undo newer rows, unless {@code late_files} allows it.
 * </ol>
 */
record FileChoice(List<StoredFile> read, List<LoadedFile> recorded) {

    /** Chooses for a table with a key, where reading a file twice repeats no row. */
    static FileChoice byKey(Source.File source, ReadRequest request, Workspace workspace) {
        FileSet files = request.files();
        Table table = request.table();
        boolean readsAll = request.range() instanceof Range.All;
        boolean deletes = table.write() instanceof Write.Merge merge && merge.deletedWhen() != null;
        // Without latest_by or changed_at, the order of files decides which row wins. It always decides for deletes.
        boolean laterWins = deletes
                || (table.write() instanceof Write.Merge
                        && table.rules().latestBy() == null
                        && table.dimension().changedAt() == null);
        Set<String> present = files.presentByName().keySet();
        OriginalNames originalNames = new OriginalNames(files);
        Optional<String> lastGone = files.loaded().stream()
                .filter(file -> laterWins && !present.contains(file.name()))
                .map(originalNames::of)
                .max(FileOrder::compare);
        Map<String, LoadedFile> last = files.lastLoadedByName();
        List<StoredFile> read = new ArrayList<>();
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
        Optional<Message> risk = late.isEmpty()
                ? originalNames
                        .outOfOrder(read)
                        .map(renamed -> Message.of(
                                "A renamed file could undo newer rows: {}. Keep loaded files out of the pattern or, if the new"
                                        + " names give the right order, add late_files: load to the source.",
                                safe(renamed)))
                : Optional.of(Message.of(
                        "A late file could undo newer rows: by name, {} comes before {}, which was loaded and is gone. Put the"
                                + " later files back or, if a file that arrives later is newer, add late_files: load to the source.",
                        safe(Names.abridge(late)),
                        safe(lastGone.orElseThrow())));
        if (laterWins && risk.isPresent() && !source.loadsLateFiles()) {
            Runnable refuse = () -> {
                throw new PlacedFailure(source.place(), ErrorCode.LATE_FILE, "{}", risk.get());
            };
            // Adding a key is harmless, so the load mostly fails only once it changes a stored row. It fails at once if
            // the file that is gone may have deleted that key, or if a renamed file could win over a new one in this
            // batch.
            if (deletes
                    || (late.isEmpty()
                            && recorded.stream()
                                    .anyMatch(file -> originalNames.of(file).equals(file.name())))) {
                refuse.run();
            }
            workspace.checkOnOverwrite(refuse);
        }

        if (readsAll && !allLoadedFilesRemain(files)) {
            workspace.warn(Message.of(
                    "Some files that were loaded are gone or have changed, so their rows were not read again.{}",
                    lastGone.map(gone -> Message.of(
                                    " Nor were the files before {}, which would have undone it.", safe(gone)))
                            .orElse(Message.EMPTY)));
        }
        return new FileChoice(read, recorded);
    }

    private static boolean allLoadedFilesRemain(FileSet files) {
        Map<String, LoadedFile> present = files.presentByName();
        return files.loaded().stream().allMatch(file -> file.hasContentOf(present.get(file.name())));
    }
}
