package io.smelter.source.file;

import io.smelter.project.Source;
import io.smelter.source.store.StoredFile;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Decides by a source's {@code ready} setting whether a file is complete. */
final class Readiness {
    private final Source.Ready ready;

    private final Predicate<String> isMarkerName;
    private final Instant now;

    Readiness(Source.Ready ready, Instant now) {
        this.ready = ready;
        this.now = now;
        this.isMarkerName = ready.marker() == null
                ? name -> false
                : Pattern.compile(
                                "(.*/)?" + Pattern.quote(ready.marker()).replace(Source.Ready.FILE, "\\E[^/]+\\Q"),
                                Pattern.CASE_INSENSITIVE)
                        .asMatchPredicate();
    }

    boolean isMarker(StoredFile file) {
        return isMarkerName.test(file.name());
    }

    /** Says why the file has to wait, if it does. */
    Optional<String> whyNotReady(StoredFile file) {
        if (ready.age() != null && file.modified().toInstant().plus(ready.age()).isAfter(now)) {
            return Optional.of("modified too recently");
        }
        if (ready.marker() == null) {
            return Optional.empty();
        }
        String folder = file.name().substring(0, file.name().lastIndexOf('/') + 1);
        try {
            Optional<StoredFile> marker =
                    file.store().find(folder + ready.marker().replace(Source.Ready.FILE, file.baseName()));
            if (marker.isEmpty()) {
                return Optional.of("no marker");
            }
            // The marker of an earlier delivery says nothing about a file that is being written again.
            return marker.get().modified().compareTo(file.modified()) < 0
                    ? Optional.of("modified after its marker")
                    : Optional.empty();
        } catch (IOException e) {
            throw StoredFile.unreadable(file.name(), e);
        }
    }
}
