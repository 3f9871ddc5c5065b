package io.smelter.source.file;

import io.smelter.project.Source;
import io.smelter.source.input.DataFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Judges files by a source's {@code ready}. */
final class Readiness {
    private final Source.Ready ready;
    private final Path dataFolder;
    private final Predicate<String> isMarkerName;
    /** Files are stamped by the system's clock. */
    private final Instant now = Instant.now();

    Readiness(Source.Ready ready, Path dataFolder) {
        this.ready = ready;
        this.dataFolder = dataFolder;
        this.isMarkerName = ready.marker() == null
                ? name -> false
                : Pattern.compile(
                                "(.*/)?" + Pattern.quote(ready.marker()).replace(Source.Ready.FILE, "\\E[^/]+\\Q"),
                                Pattern.CASE_INSENSITIVE)
                        .asMatchPredicate();
    }

    boolean isMarker(DataFile file) {
        return isMarkerName.test(file.name());
    }

    /** Why the file has to wait, if it does. */
    Optional<String> obstacle(DataFile file) {
        try {
            if (ready.age() != null && modified(file.path()).plus(ready.age()).isAfter(now)) {
                return Optional.of("modified too recently");
            }
            if (ready.marker() == null) {
                return Optional.empty();
            }
            Path listed = dataFolder.resolve(file.name());
            Path marker = listed.resolveSibling(ready.marker()
                    .replace(Source.Ready.FILE, listed.getFileName().toString()));
            if (!Files.exists(marker)) {
                return Optional.of("no marker");
            }
            // The marker of an earlier delivery says nothing of a file that is being written again.
            return modified(marker).isBefore(modified(file.path()))
                    ? Optional.of("modified after its marker")
                    : Optional.empty();
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static Instant modified(Path path) throws IOException {
        return Files.getLastModifiedTime(path).toInstant();
    }
}
