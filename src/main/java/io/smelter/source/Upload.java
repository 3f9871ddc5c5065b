package io.smelter.source;

import io.smelter.sql.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Optional;

/**
 * A request's body, in the spool.
 *
 * @param digest of its bytes
 */
public record Upload(Path file, String digest) {
    private static final int CHUNK = 1 << 16;

    /**
     * Streams a body to the spool. Unless that succeeds, no file is left.
     *
     * @return nothing, if it is over the limit
     * @throws IOException if it does not arrive whole
     */
    public static Optional<Upload> receive(Spool spool, InputStream body, long mostBytes) throws IOException {
        Path file = spool.newFile();
        MessageDigest digest = Hashes.digest();
        boolean whole = false;
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                whole = copy(new DigestInputStream(body, digest), out, mostBytes);
            }
            return whole ? Optional.of(new Upload(file, Hashes.hex(digest))) : Optional.empty();
        } finally {
            if (!whole) {
                Spool.remove(file);
            }
        }
    }

    private static boolean copy(InputStream in, OutputStream out, long mostBytes) throws IOException {
        byte[] chunk = new byte[CHUNK];
        long size = 0;
        for (int read; (read = in.read(chunk)) >= 0; ) {
            size += read;
            if (size > mostBytes) {
                return false;
            }
            out.write(chunk, 0, read);
        }
        return true;
    }

    public void delete() {
        Spool.remove(file);
    }
}
