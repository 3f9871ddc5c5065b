package io.smelter.app.init;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.source.input.DataFile;
import io.smelter.source.store.FileListing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The folder that {@code --data} has to name, so that the files can stay where they are.
 *
 * @param files their paths from the folder, with slashes
 */
record DataFolder(Path path, List<String> files) {

    /**
     * Picks the configured data folder if it holds the files, or else the nearest folder that holds both them and the
     * files of the project's tables.
     *
     * @param isStated whether the user has named the configured folder, so that no other may be picked
     * @param globs the project's present {@code file:} paths
     */
    static DataFolder of(List<String> arguments, Path configured, boolean isStated, List<String> globs) {
        try {
            Set<Path> files = new LinkedHashSet<>();
            for (String argument : arguments) {
                files.addAll(filesAt(argument, configured));
            }
            Path root = Files.isDirectory(configured) ? configured.toRealPath() : configured;
            Optional<Path> outside = firstOutside(files, root);
            if (outside.isPresent() && isStated) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "{} is not in the data folder {}. Move it there, or leave out --data and SMELTER_DATA.",
                        safe(outside.get()),
                        safe(configured));
            }
            Path folder = outside.isEmpty() ? root : nearest(files, globs);
            return new DataFolder(
                    folder,
                    files.stream().map(file -> Place.fileName(folder, file)).toList());
        } catch (IOException | UncheckedIOException e) {
            throw new Failure(ErrorCode.FILE_UNREADABLE.with("The files cannot be read: {}.", e), e);
        }
    }

    /**
     * Lists the files that an argument names. Links are resolved, because a load follows none out of the data folder.
     */
    private static List<Path> filesAt(String argument, Path configured) throws IOException {
        Path path = Files.exists(Path.of(argument)) ? Path.of(argument) : configured.resolve(argument);
        if (Files.isRegularFile(path)) {
            return List.of(path.toRealPath());
        } else if (!Files.isDirectory(path)) {
            throw new Failure(ErrorCode.FILE_NOT_FOUND, "There is no file {}.", safe(argument));
        }
        List<Path> files = DataFile.matching(path, "**").stream()
                .filter(file -> file.format() != null)
                .map(DataFile::path)
                .toList();
        if (files.isEmpty()) {
            throw new Failure(
                    ErrorCode.FILE_NOT_FOUND,
                    "No file in {} has the extension of a known format. Name the files themselves.",
                    safe(argument));
        }
        return files;
    }

    private static Optional<Path> firstOutside(Set<Path> files, Path folder) {
        return files.stream().filter(file -> !file.startsWith(folder)).findFirst();
    }

    private static Path nearest(Set<Path> files, List<String> globs) {
        List<Path> common = Stream.iterate(files.iterator().next().getParent(), Objects::nonNull, Path::getParent)
                .filter(folder -> firstOutside(files, folder).isEmpty())
                .toList();
        if (common.isEmpty()) {
            throw new Failure(
                    ErrorCode.INVALID_REQUEST, "The files are on different drives. Copy them into one folder.");
        }
        // Patterns are left out, because matching one could search a whole disk.
        List<String> paths =
                globs.stream().filter(glob -> !FileListing.isPattern(glob)).toList();
        return common.stream()
                .filter(folder -> paths.stream().allMatch(path -> Files.exists(folder.resolve(path))))
                .findFirst()
                .orElse(common.get(0));
    }

    boolean hasAll(List<String> globs) {
        return globs.stream().noneMatch(glob -> DataFile.matching(path, glob).isEmpty());
    }
}
