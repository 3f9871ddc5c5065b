package io.smelter.source.spool;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * This process's private folder for temporary files. They may hold values that are not masked yet, so each is deleted
 * when its load ends. The folder holds a file lock, by which the next process tells and removes a killed one's folder.
 */
public final class Spool implements AutoCloseable {
    private static final String PREFIX = "smelter-spool-";
    private static final String LOCK = "lock";

    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    private final Path folder;
    private final FileChannel lock;

    private Spool(Path folder, FileChannel lock) {
        this.folder = folder;
        this.lock = lock;
    }

    public static Spool open() {
        try {
            Path folder = Files.createTempDirectory(PREFIX).toRealPath();
            OPEN.add(folder);
            // The file is locked under another name first, so that no other process ever finds it unlocked.
            FileChannel lock =
                    FileChannel.open(folder.resolve("new"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            lock.lock();
            Files.move(folder.resolve("new"), folder.resolve(LOCK));
            removeAbandoned(requireNonNull(folder.getParent()));
            return new Spool(folder, lock);
        } catch (IOException e) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING.with(
                            "No temporary folder can be made: {}. Name a writable one with -Djava.io.tmpdir in JAVA_OPTS.",
                            safe(e)),
                    e);
        }
    }

    private static void removeAbandoned(Path temporary) throws IOException {
        try (DirectoryStream<Path> spools = Files.newDirectoryStream(temporary, PREFIX + "*")) {
            for (Path spool : spools) {
                // Closing any channel to a file drops all of this process's locks on it.
                if (!OPEN.contains(spool) && isAbandoned(spool)) {
                    remove(spool);
                }
            }
        }
    }

    private static boolean isAbandoned(Path spool) {
        try (FileChannel channel = FileChannel.open(spool.resolve(LOCK), StandardOpenOption.WRITE);
                FileLock held = channel.tryLock()) {
            return held != null;
        } catch (IOException e) {
            return false;
        }
    }

    public Path folder() {
        return folder;
    }

    /** Creates an empty file, which the caller deletes. */
    public Path newFile() {
        try {
            return Files.createTempFile(folder, "", "");
        } catch (IOException e) {
            ErrorCode code = Failure.saysDiskFull(e.getMessage()) ? ErrorCode.DISK_FULL : ErrorCode.FILE_UNREADABLE;
            throw new Failure(code.with("No temporary file can be made: {}.", safe(e)), e);
        }
    }

    /** Removes a file or a folder, as far as it can. */
    public static void remove(Path path) {
        try (Stream<Path> all = Files.walk(path)) {
            for (Path each : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(each);
            }
        } catch (NoSuchFileException e) {
            LoggerFactory.getLogger(Spool.class).debug("{} is gone already", path);
        } catch (IOException | UncheckedIOException e) {
            LoggerFactory.getLogger(Spool.class).warn("{} could not be removed: {}", path, e.toString());
        }
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            remove(folder);
            OPEN.remove(folder);
        }
    }
}
