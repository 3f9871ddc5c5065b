package io.smelter.source.spool;

import io.smelter.sql.Hashes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/**
 * A request's body, in the spool.
 *
 * @param digest a hash of its bytes
 */
public record Upload(Path file, String digest) {
    private static final int CHUNK = 1 << 16;

    /**
     * Streams a body to the spool. Unless that succeeds, no file is left.
     *
     * @return nothing, if it is over the limit
     * @throws IOException if it does not arrive whole
     */
    public static Optional<Upload> receive(Spool spool, InputStream body, long maxBytes) throws IOException {
        Path file = spool.newFile();
        MessageDigest digest = Hashes.digest();
        boolean isComplete = false;
        try {
            try (OutputStream out = Files.newOutputStream(file)) {
                isComplete =
                        IOUtils.copyLarge(new DigestInputStream(body, digest), out, 0, maxBytes + 1, new byte[CHUNK])
                                <= maxBytes;
            }
            return isComplete ? Optional.of(new Upload(file, Hashes.hex(digest))) : Optional.empty();
        } finally {
            if (!isComplete) {
                Spool.remove(file);
            }
        }
    }

    public void delete() {
        Spool.remove(file);
    }
}
