package io.smelter.source;

import io.smelter.control.state.LoadedFile;
import io.smelter.source.store.FileSet;
import java.time.Instant;
import java.util.List;

/** Reads one table's source. What a load may assume about the rows is in the source's {@code traits()}. */
public interface SourceConnector {
    /** Reads the request's range into a batch whose values are still as the source has them. */
    Extraction read(ReadRequest request, Workspace workspace);

    /** Lists the source's files without reading them. The list is empty unless the source has {@code LISTS_FILES}. */
    default FileSet listFiles(List<LoadedFile> loaded, Instant now) {
        return FileSet.NONE;
    }

    /** Says whether this run has anything to read. A pushed table has only in the run that brings its body. */
    default boolean hasInput() {
        return true;
    }

    /**
     * Hears that the rows up to a position are committed, so that the source may release them. It is not called for a load
     * that was rolled back, and a crash can lose the call: the next read starts from the stored position either way.
     */
    default void afterCommit(Position position) {}
}
