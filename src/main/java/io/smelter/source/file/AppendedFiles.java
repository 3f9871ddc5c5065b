package io.smelter.source.file;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.ErrorCode;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Format;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.store.FileOrder;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the files of an append with no key, where reading a file twice would repeat its rows.
 *
 * <ol>
 *   <li>A file that has the content that it was last loaded with is skipped.
 *   <li>A loaded file under a new name is skipped too, and its rows and its record take the new name.
 *   <li>Any other file at a loaded path has changed, and {@code changed_files} decides.
 *   <li>The rest are read. If the table or this batch has a file's content already, {@code same_content} decides.
 * </ol>
 */
final class AppendedFiles {
    private final FileSet files;
    private final Table table;
    private final Write.Append append;
    private final boolean replaces;
    private final boolean hasPlainFiles;
    private final Predicate<StoredFile> hasRows;
    private final Function<StoredFile, String> unpackedFingerprint;
    private final Map<String, LoadedFile> last;
    private final Map<String, LoadedFile> present;
    /** The paths whose rows came from several contents. */
    private final Set<String> reused = new HashSet<>();
    /** Loaded files that are no longer at their paths, by identity. */
    private final Map<String, List<LoadedFile>> gone;
    /** For each fingerprint, a file that gave the table that content. */
    private final Map<String, String> originals = new HashMap<>();

    private final Set<String> withoutRows = new HashSet<>();
    private final List<StoredFile> read = new ArrayList<>();
    private final List<LoadedFile> recorded = new ArrayList<>();

    AppendedFiles(
            FileSet files,
            Table table,
            Predicate<StoredFile> hasRows,
            Function<StoredFile, String> unpackedFingerprint) {
        this.unpackedFingerprint = unpackedFingerprint;
        this.files = files;
        this.table = table;
        this.append = (Write.Append) table.write();
        this.replaces = append.changedFiles() == Write.ChangedFiles.REPLACE;
        this.hasRows = hasRows;
        this.last = files.lastLoadedByName();
        this.present = files.presentByName();
        this.hasPlainFiles = !Stream.concat(last.keySet().stream(), present.keySet().stream())
                .allMatch(Format::isCompressedName);
        this.gone = last.values().stream()
                .filter(file -> !file.hasContentOf(present.get(file.name())))
                .collect(Collectors.groupingBy(LoadedFile::identity));
        files.loaded().stream()
                .filter(file -> !replaces && !file.hasContentOf(last.get(file.name())))
                .forEach(file -> reused.add(file.name()));
    }

    FileChoice choose() {
        Map<String, String> renames = renames();
        Set<String> vacated = vacated(renames);
        // Content whose rows were replaced, or are about to be, is no longer in the table.
        files.loaded().stream()
                .filter(file -> !replaces
                        || (file.hasContentOf(last.get(file.name()))
                                && (vacated.contains(file.name())
                                        || file.hasContentOf(present.getOrDefault(file.name(), file)))))
                .forEach(file -> originals.putIfAbsent(file.fingerprint(), file.name()));
        files.present().forEach((file, now) -> {
            String former = renames.get(file.name());
            if (former != null) {
                recorded.add(vacated.contains(former) ? now.renamedFrom(former) : now);
            } else if (!now.hasContentOf(last.get(file.name()))) {
                decide(file, now, vacated.contains(file.name()) ? null : last.get(file.name()), vacated);
            }
        });
        return new FileChoice(read, recorded);
    }

    /** Maps each renamed file to its former name. A file that overwrote a loaded one counts as a change, not a rename. */
    private Map<String, String> renames() {
        Map<String, String> renames = new HashMap<>();
        Set<String> claimed = new HashSet<>();
        for (LoadedFile now : files.present().values()) {
            if (!now.hasContentOf(last.get(now.name()))) {
                gone.getOrDefault(now.identity(), List.of()).stream()
                        .map(LoadedFile::name)
                        .filter(name -> !claimed.contains(name))
                        // A file that moves to another partition has other rows.
                        .filter(name -> FolderColumns.valuesIn(name).equals(FolderColumns.valuesIn(now.name())))
                        .min(FileOrder::compare)
                        .ifPresent(former -> {
                            claimed.add(former);
                            renames.put(now.name(), former);
                        });
            }
        }
        for (boolean dropped = true; dropped; ) {
            Set<String> vacated = vacated(renames);
            dropped = renames.keySet().removeIf(name -> last.containsKey(name) && !vacated.contains(name));
        }
        return renames;
    }

    /** Gives the paths that renames leave free. A reused path keeps its rows, since most came from other files. */
    private Set<String> vacated(Map<String, String> renames) {
        return renames.values().stream().filter(name -> !reused.contains(name)).collect(Collectors.toSet());
    }

    /** Reads, skips or refuses a file that is new, or that has changed since it was loaded as {@code before}. */
    private void decide(StoredFile file, LoadedFile now, @Nullable LoadedFile before, Set<String> vacated) {
        if (before != null && append.changedFiles() == Write.ChangedFiles.REFUSE) {
            throw new PlacedFailure(
                    table.place(),
                    ErrorCode.FILE_CHANGED,
                    "{} has changed since it was loaded, and appending it again could repeat rows. Add"
                            + " changed_files: replace if it is a correction, or changed_files: append if all its rows are new.",
                    safe(file.name()));
        }
        if (before != null && replaces && append.sameContent() != Write.SameContent.LOAD) {
            // Where a renamed file was recorded as a copy, its rows are still under the former name.
            gone.getOrDefault(before.identity(), List.of()).stream()
                    .map(LoadedFile::name)
                    .filter(name ->
                            !before.fingerprint().isEmpty() && !present.containsKey(name) && !vacated.contains(name))
                    .forEach(name -> recorded.add(LoadedFile.emptied(name)));
        }
        String plain = plainOriginal(file);
        String original = plain != null ? plain : originals.putIfAbsent(now.fingerprint(), file.name());
        if (original == null || append.sameContent() == Write.SameContent.LOAD) {
            read.add(file);
            recorded.add(now);
        } else if (append.sameContent() == Write.SameContent.SKIP) {
            // A copy is not recorded, since it has to load after all if its original is ever replaced.
            if (before != null && replaces && !before.fingerprint().isEmpty()) {
                recorded.add(LoadedFile.emptied(file.name()));
            }
        } else if (withoutRows.contains(now.fingerprint()) || !hasRows.test(file)) {
            withoutRows.add(now.fingerprint());
            recorded.add(now);
        } else {
            throw new PlacedFailure(
                    table.place(),
                    ErrorCode.DUPLICATE_FILE,
                    "A file has the same content as another: {} and {}. Add same_content: skip if it was delivered"
                            + " twice, or same_content: load if its rows are new.",
                    safe(file.name()),
                    safe(original));
        }
    }

    /** Finds the file that a compressed one was made from, as by log rotation. Only a table that has plain files too unpacks for that. */
    private @Nullable String plainOriginal(StoredFile file) {
        boolean mayBeCopy =
                append.sameContent() != Write.SameContent.LOAD && Format.isCompressedName(file.name()) && hasPlainFiles;
        return mayBeCopy ? originals.get(unpackedFingerprint.apply(file)) : null;
    }
}
