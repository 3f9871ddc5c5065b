package io.smelter.source.store;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.nio.file.attribute.FileTime;
import java.util.Optional;

/**
 * One version of a file in a store.
 *
 * @param tag whatever else the store has that changes with the content, such as a change time or an ETag; may be empty
 */
public record StoredFile(FileStore store, String name, long size, FileTime modified, String tag)
        implements FileStore.Entry {
    /** Gives the version as it is stored. {@link LoadedFile#identity} reads the modification time from it. */
    public String stamp() {
        return size + "@" + modified + (tag.isEmpty() ? "" : "@" + tag);
    }

    /** Reads the whole content, which for a remote store is a download. */
    String fingerprint() {
        try (InputStream bytes = store.open(name)) {
            return Fingerprint.of(bytes);
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** Fails unless the store still has this version. */
    public void requireUnchanged() {
        try {
            if (!store.find(name).equals(Optional.of(this))) {
                throw new PlacedFailure(
                        new Place(name, 0),
                        ErrorCode.FILE_CHANGED,
                        "The file changed while it was read. Run again once it is complete.");
            }
        } catch (IOException e) {
            throw unreadable(name, e);
        }
    }

    /** Describes a failed read. A file system's error holds only paths, but a parser's may quote the data. */
    public static Failure unreadable(String name, Exception cause) {
        return new PlacedFailure(
                new Place(name, 0),
                ErrorCode.FILE_UNREADABLE,
                "The file cannot be read: {}.",
                cause instanceof FileSystemException ? safe(cause) : data(cause));
    }
}
