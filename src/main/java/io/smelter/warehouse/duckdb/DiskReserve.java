package io.smelter.warehouse.duckdb;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that holds a little room beside the warehouse, so that a load that fills the disk can be recorded as failed. */
final class DiskReserve {
    private static final Logger LOG = LoggerFactory.getLogger(DiskReserve.class);
    private static final int SIZE = 1 << 20;
    private static final int SHARE = SIZE / 16;

    private final File file;
    private CompletableFuture<Boolean> filled = CompletableFuture.completedFuture(false);

    DiskReserve(Path warehouse) {
        this.file = Path.of(warehouse + ".reserve").toAbsolutePath().toFile();
    }

    /** Writes the file in the background, so that it does not slow a command's start. */
    synchronized void fill() {
        if (!filled.getNow(true) && requireNonNull(file.getParentFile()).getUsableSpace() > 4L * SIZE) {
            filled = CompletableFuture.supplyAsync(this::write, task -> new Thread(task, "reserve").start());
        }
    }

    private boolean write() {
        // Zeros would take no room on a disk that compresses.
        byte[] noise = new byte[SIZE];
        new SplittableRandom().nextBytes(noise);
        try {
            Files.write(file.toPath(), noise);
            return true;
        } catch (IOException e) {
            LOG.debug("No room was reserved", e);
            return false;
        }
    }

    /** Frees only a part of the room, since the next large load may use up whatever is freed. */
    synchronized void releaseSome() {
        filled.join();
        filled = CompletableFuture.completedFuture(false);
        try (RandomAccessFile open = new RandomAccessFile(file, "rw")) {
            open.setLength(Math.max(0, open.length() - SHARE));
        } catch (IOException e) {
            LOG.debug("No room was released", e);
        }
    }

    synchronized void release() {
        filled.join();
        if (!file.delete()) {
            LOG.debug("No room had been reserved");
        }
    }
}
