package io.smelter.source.store;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * A place that holds files, such as a local folder or a bucket. Globs, {@code ready}, {@code new_files} and
 * {@code onlyChanged} are built on these methods alone.
 *
 * <p>A name is a path from the store's root, with slashes. The root's own name is empty.
 */
public interface FileStore {
    /** Something that a folder holds. */
    sealed interface Entry permits StoredFile, Folder, Other {
        String name();

        /** Gives the last part of the name. */
        default String baseName() {
            return name().substring(name().lastIndexOf('/') + 1);
        }
    }

    /** A folder. {@code **} does not follow a link, which could lead in a circle. */
    record Folder(String name, boolean isLink) implements Entry {}

    /** What cannot be read as a file, such as a broken link or a file that vanished while it was listed. */
    record Other(String name) implements Entry {}

    /** Says where the store is, for messages. It holds no secret. */
    String location();

    /**
     * Lists what lies directly in a folder, with the version of each file.
     *
     * @param isWanted tests a base name, so that a store need not look up versions that nobody asks for
     */
    List<Entry> list(String folder, Predicate<String> isWanted) throws IOException;

    /** Gives a file's present version, or nothing if it does not exist. */
    Optional<StoredFile> find(String name) throws IOException;

    InputStream open(String name) throws IOException;

    /** Frees what reading has left open. The store can still be used afterwards. */
    default void release() {}

    /** Gives the file on the local disk, for readers that seek or that hand a path to DuckDB. */
    default Path localFile(String name, Supplier<Path> temporaryFile) throws IOException {
        Path copy = temporaryFile.get();
        try (InputStream bytes = open(name)) {
            Files.copy(bytes, copy, StandardCopyOption.REPLACE_EXISTING);
        }
        return copy;
    }
}
