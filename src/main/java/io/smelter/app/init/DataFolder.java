package io.smelter.app.init;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.input.DataFile;
import io.smelter.source.store.FileListing;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The folder that {@code --data} has to name, so that the files can stay where they are.
 *
 * @param files their paths from the folder, with slashes
 * @param unknown the files in the named folders that are left out, because their extension is of no known format
 */
record DataFolder(Path path, List<String> files, List<String> unknown) {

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
            List<String> unknown = new ArrayList<>();
            for (String argument : arguments) {
                files.addAll(filesAt(argument, configured, unknown::add));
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
                    files.stream().map(file -> Place.fileName(folder, file)).toList(),
                    unknown);
        } catch (IOException | UncheckedIOException e) {
            throw new Failure(ErrorCode.FILE_UNREADABLE.with("The files cannot be read: {}.", e), e);
        }
    }

    /**
     * Lists the files that an argument names. Links are resolved, because a load follows none out of the data folder.
     */
    private static List<Path> filesAt(String argument, Path configured, Consumer<String> unknown) throws IOException {
        Path path = Files.exists(Path.of(argument)) ? Path.of(argument) : configured.resolve(argument);
        if (Files.isRegularFile(path)) {
            return List.of(path.toRealPath());
        } else if (!Files.isDirectory(path)) {
            throw new Failure(ErrorCode.FILE_NOT_FOUND, "There is no file {}.", safe(argument));
        }
        List<Path> files = new ArrayList<>();
        for (DataFile file : DataFile.matching(path, "**")) {
            if (file.format() == null && !ZipArchive.isZipName(file.name())) {
                unknown.accept(file.name());
            } else if (!file.name().matches("(.*/)?_delta_log/.*")) {
                files.add(file.path());
            }
        }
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
                // A partition's folder stays in the path, since its name is a column.
                .filter(folder -> firstOutside(files, folder).isEmpty()
                        && !String.valueOf(folder.getFileName()).contains("="))
                .toList();
        if (common.isEmpty()) {
            throw new Failure(
                    ErrorCode.INVALID_REQUEST, "The files are on different drives. Copy them into one folder.");
        }
        // Patterns are left out, because matching one could search a whole disk.
        List<String> paths = globs.stream()
                .map(DataFolder::outsideZip)
                .filter(glob -> !FileListing.isPattern(glob))
                .toList();
        return common.stream()
                .filter(folder -> paths.stream().allMatch(path -> Files.exists(folder.resolve(path))))
                .findFirst()
                .orElse(common.get(0));
    }

    boolean hasAll(List<String> globs) {
        return globs.stream()
                .noneMatch(glob -> DataFile.matching(path, outsideZip(glob)).isEmpty());
    }

    private static String outsideZip(String glob) {
        return glob.replaceFirst("(?is)(\\.zip)/.*", "$1");
    }

    static Optional<String> noteOnUnknown(List<String> files) {
        return files.isEmpty()
                ? Optional.empty()
                : Optional.of("Not drafted, since the extension is of no known format: " + Names.abridge(files)
                        + ". To draft such a file, unpack it if it is in a zip, and name it.");
    }
}
