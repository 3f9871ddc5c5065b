package io.smelter.source.store;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Sums up a file's content as its size and two CRCs. These run in hardware; a digest would take as long as the load. */
public final class Fingerprint {
    private Fingerprint() {}

    /** Gives the fingerprint as it is stored. */
    public static String of(InputStream bytes) throws IOException {
        Checksum first = new CRC32C();
        Checksum second = new CRC32();
        long size = 0;
        byte[] chunk = new byte[1 << 16];
        for (int read; (read = bytes.read(chunk)) > 0; size += read) {
            first.update(chunk, 0, read);
            second.update(chunk, 0, read);
        }
        return "%d-%08x%08x".formatted(size, first.getValue(), second.getValue());
    }
}
