package io.smelter.source.store;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a glob finds in a store, in any letter case.
 *
 * <p>The glob is split at its slashes, and each segment is matched against the listing of one folder; {@code **} stands
 * for any number of folders. A name that tools give to a file while they write it is skipped, unless the segment asks
 * for that very name or extension.
 *
 * @param files in {@link FileOrder}
 * @param unfinished the files and folders that are skipped because their names say that they are still being written
 */
public record FileListing(List<StoredFile> files, List<String> unfinished) {
    /** What upload tools, browsers and Hadoop append to a name until the file is whole. */
    private static final Pattern UNFINISHED = Pattern.compile(
            "(?s)(.+)\\.(filepart|part|partial|tmp|temp|crdownload|download|opdownload|_copying_|inprogress|incomplete|uploading)");

    /** The folder in which Spark and Hadoop write a job's output. */
    private static final String STAGING = "_temporary";

    /** The files that Spark and Hadoop leave beside a job's output. */
    private static final Pattern JOB_MARKER =
            Pattern.compile("_(temporary|success|(started|committed)_(vacuum)?\\d+|(common_|spark_)?metadata)");

    public static FileListing of(FileStore store, String glob) {
        return of(store, "", glob);
    }

    /** Matches the glob below one of the store's folders. */
    public static FileListing of(FileStore store, String folder, String glob) {
        Walk walk = new Walk(store, new TreeMap<>(FileOrder::compare), new TreeSet<>(FileOrder::compare));
        try {
            walk.collect(folder, List.of(glob.split("/+", -1)));
        } catch (IOException | UncheckedIOException e) {
            throw new Failure(
                    ErrorCode.FILE_UNREADABLE.with(
                            "The folder {} cannot be read: {}.", safe(store.location()), safe(e)),
                    e);
        }
        List<StoredFile> files = List.copyOf(walk.found().values());
        if (files.size() > 1 && !isPattern(glob)) {
            throw new Failure(
                    ErrorCode.DUPLICATE_FILE,
                    "'{}' matches {} and {}, which differ only in letter case. Remove one.",
                    safe(glob),
                    safe(files.get(0).name()),
                    safe(files.get(1).name()));
        }
        walk.unfinished().removeAll(walk.found().keySet());
        return new FileListing(files, List.copyOf(walk.unfinished()));
    }

    /** Says whether the text has any of a glob's wildcards. */
    public static boolean isPattern(String text) {
        return text.matches("(?s).*[*?\\[{].*");
    }

    /** Says whether a path leads through a folder that is still being written. */
    public static boolean isInUnfinishedFolder(String path) {
        return Stream.of(
                        fold(path).substring(0, fold(path).lastIndexOf('/') + 1).split("/", -1))
                .anyMatch(folder ->
                        folder.equals(STAGING) || UNFINISHED.matcher(folder).matches());
    }

    private record Walk(FileStore store, Map<String, StoredFile> found, Set<String> unfinished) {
        void collect(String folder, List<String> segments) throws IOException {
            List<String> rest = segments.subList(1, segments.size());
            boolean isRecursive = segments.get(0).equals("**");
            if (isRecursive) {
                collect(folder, rest.isEmpty() ? List.of("*") : rest);
            }
            Segment segment = Segment.of(segments.get(0));
            List<String> below = isRecursive ? segments : rest;
            for (FileStore.Entry entry :
                    store.list(folder, name -> segment.accepts(fold(name)) || segment.awaits(fold(name)))) {
                if (!segment.accepts(fold(entry.baseName()))) {
                    if (rest.isEmpty() || entry instanceof FileStore.Folder) {
                        unfinished.add(entry.name());
                    }
                } else if (entry instanceof StoredFile file && below.isEmpty()) {
                    found.put(file.name(), file);
                } else if (entry instanceof FileStore.Folder child
                        && !below.isEmpty()
                        && !(isRecursive && child.isLink())) {
                    collect(child.name(), below);
                }
            }
        }
    }

    /** One part of a glob, between slashes. Its text and the names that it tests are in lower case. */
    private record Segment(String text, PathMatcher matcher) {

        static Segment of(String part) {
            return new Segment(fold(part), FileSystems.getDefault().getPathMatcher("glob:" + fold(part)));
        }

        boolean accepts(String name) {
            if (name.equals(text)) {
                return true;
            }
            Matcher ending = UNFINISHED.matcher(name);
            return matches(name)
                    && (!ending.matches() || text.matches("(?s).*[.{,*]" + ending.group(2) + "([^a-z].*)?"))
                    && (text.startsWith("_") || !JOB_MARKER.matcher(name).matches());
        }

        /** Says whether the name is a temporary one, for a file that this segment would accept once it is complete. */
        boolean awaits(String name) {
            Matcher ending = UNFINISHED.matcher(name);
            return ending.matches()
                    ? matches(name) || accepts(ending.group(1))
                    : name.equals(STAGING) && isPattern(text);
        }

        /** Hidden files and Office's lock files are never data, unless the glob gives their exact name. */
        private boolean matches(String name) {
            return !name.startsWith(".") && !name.startsWith("~$") && matcher.matches(Path.of(name));
        }
    }
}
