package io.smelter.source.file;

import io.smelter.error.ErrorCode;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Unpacks gzipped files into the spool, so that every reader has plain bytes that it can read twice. */
public final class Gzip {
    private static final byte[] MAGIC = {0x1f, (byte) 0x8b};
    private static final int CHUNK_BYTES = 1 << 16;

    private Gzip() {}

    public static DataFile unpacked(DataFile file, Workspace workspace) {
        try {
            return isPacked(file)
                    ? DataFile.spooled(file.name(), unpack(file, workspace), Optional.ofNullable(file.format()))
                    : file;
        } catch (ZipException | EOFException e) {
            throw file.failure(0, ErrorCode.MALFORMED_INPUT, "The gzip file is damaged or cut short. Fetch it again.");
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static boolean isPacked(DataFile file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file.path())) {
            return Arrays.equals(bytes.readNBytes(MAGIC.length), MAGIC);
        }
    }

    private static Path unpack(DataFile file, Workspace workspace) throws IOException {
        Path plain = workspace.temporaryFile();
        long packed = Files.size(file.path());
        try (InputStream bytes = Files.newInputStream(file.path());
                InputStream from = new GZIPInputStream(bytes, CHUNK_BYTES);
                OutputStream to = Files.newOutputStream(plain)) {
            byte[] chunk = new byte[CHUNK_BYTES];
            long size = 0;
            for (int read; (read = from.read(chunk)) > 0; ) {
                workspace.load().requireNotCancelled();
                size += read;
                Limits.requireUnpackable(file, packed, size);
                to.write(chunk, 0, read);
            }
        }
        return plain;
    }
}
