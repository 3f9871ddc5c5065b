package io.smelter.source.input;

import static io.smelter.sql.Names.fold;

import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.project.Format;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a glob finds below the data folder, in any letter case.
 *
 * @param files in {@link FileOrder}
 * @param unfinished the files and folders that are passed over because their names say that they are still being written
 */
public record FileListing(List<DataFile> files, List<String> unfinished) {
    /** What upload tools, browsers and Hadoop append to a name until the file is whole. */
    private static final Pattern UNFINISHED = Pattern.compile(
            "(?s)(.+)\\.(filepart|part|partial|tmp|temp|crdownload|download|opdownload|_copying_|inprogress|incomplete|uploading)");

    /** The folder in which Spark and Hadoop write a job's output. */
    private static final String STAGING = "_temporary";

    /** What they leave beside it. */
    private static final Pattern JOB_MARKER =
            Pattern.compile("_(temporary|success|(started|committed)_(vacuum)?\\d+|(common_|spark_)?metadata)");

    public static FileListing of(Path folder, String glob) {
        if (!Files.isDirectory(folder)) {
            throw new Failure("The data folder " + folder + " does not exist. Name it with --data.");
        }
        try {
            Path root = folder.toRealPath();
            Walk walk = new Walk(new HashSet<>(), new HashSet<>());
            walk.collect(root, List.of(glob.split("/+", -1)));
            List<DataFile> files = new ArrayList<>();
            for (Path path : walk.found()) {
                files.add(file(root, path));
            }
            files.sort(Comparator.comparing(DataFile::name, FileOrder::compare));
            if (files.size() > 1 && !DataFile.isPattern(glob)) {
                throw new Failure("'" + glob + "' matches " + files.get(0).name() + " and "
                        + files.get(1).name() + ", which differ only in letter case. Remove one.");
            }
            walk.unfinished().removeAll(walk.found());
            return new FileListing(
                    files,
                    walk.unfinished().stream()
                            .map(path -> Place.fileName(root, path))
                            .sorted(FileOrder::compare)
                            .toList());
        } catch (IOException | UncheckedIOException e) {
            throw new Failure("The data folder cannot be read: " + e + ".", e);
        }
    }

    private static DataFile file(Path root, Path path) throws IOException {
        String name = Place.fileName(root, path);
        Path real = path.toRealPath();
        if (!real.startsWith(root)) {
            throw new Failure(name
                    + " is a link to outside the data folder. Copy it in, or name a folder that holds it with --data.");
        }
        return new DataFile(
                name, real, DataFile.stampOf(path), Format.ofFileName(name).orElse(null));
    }

    private record Walk(Set<Path> found, Set<Path> unfinished) {

        void collect(Path at, List<String> parts) throws IOException {
            if (parts.isEmpty()) {
                if (Files.isRegularFile(at)) {
                    found.add(at);
                }
                return;
            }
            if (!Files.isDirectory(at)) {
                return;
            }
            String part = parts.get(0);
            List<String> rest = parts.subList(1, parts.size());
            boolean isDeep = part.equals("**");
            if (isDeep) {
                collect(at, rest.isEmpty() ? List.of("*") : rest);
            }
            Part pattern = Part.of(part);
            try (Stream<Path> children = Files.list(at)) {
                for (Path child : children.toList()) {
                    String name = fold(child.getFileName().toString());
                    if (pattern.takes(name)) {
                        if (!isDeep || !Files.isSymbolicLink(child)) {
                            collect(child, isDeep ? parts : rest);
                        }
                    } else if (pattern.awaits(name) && (rest.isEmpty() || Files.isDirectory(child))) {
                        unfinished.add(child);
                    }
                }
            }
        }
    }

    /** One part of a glob, between slashes. It and the names that it is asked about are in lower case. */
    private record Part(String text, PathMatcher matcher) {

        static Part of(String part) {
            return new Part(fold(part), FileSystems.getDefault().getPathMatcher("glob:" + fold(part)));
        }

        boolean takes(String name) {
            if (name.equals(text)) {
                return true;
            }
            Matcher ending = UNFINISHED.matcher(name);
            return matches(name)
                    && (!ending.matches() || text.matches("(?s).*[.{,*]" + ending.group(2) + "([^a-z].*)?"))
                    && (text.startsWith("_") || !JOB_MARKER.matcher(name).matches());
        }

        /** Whether a name that it does not take may yet become one that it does. */
        boolean awaits(String name) {
            Matcher ending = UNFINISHED.matcher(name);
            return ending.matches()
                    ? matches(name) || takes(ending.group(1))
                    : name.equals(STAGING) && DataFile.isPattern(text);
        }

        /** Hidden files and Office's lock files are never data, unless they are named outright. */
        private boolean matches(String name) {
            return !name.startsWith(".") && !name.startsWith("~$") && matcher.matches(Path.of(name));
        }
    }
}
