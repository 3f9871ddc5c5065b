package io.smelter.source.csv;

import io.smelter.source.DataFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Parts a file that is plain but for a few odd records into two copies, one for each parser. Both keep every line's
 * number: each has a blank line for a line that went to the other.
 */
final class Sieve {
    private static final int CHUNK_BYTES = 1 << 16;

    /** @param plain has a row of nulls for each line of the odd records */
    record Parts(ScannedFile plain, CsvLayout odd) {}

    private final InputStream file;
    private final Runnable heedCancel;
    private final byte[] chunk = new byte[CHUNK_BYTES];
    private long chunkStart;
    private int at;
    private int length;

    private Sieve(InputStream file, Runnable heedCancel) {
        this.file = file;
        this.heedCancel = heedCancel;
    }

    static Parts part(ScannedFile scanned, Path plainCopy, Path oddCopy, Runnable heedCancel) {
        CsvLayout layout = scanned.layout();
        String delimiters =
                String.valueOf(layout.delimiter()).repeat(scanned.shapes().size() - 1);
        byte[] nulls = ("\"\"" + delimiters + (scanned.hasCrLf() ? "\r\n" : "\n")).getBytes(StandardCharsets.UTF_8);
        long gaps = 0;
        try (InputStream file = Files.newInputStream(layout.file().path());
                OutputStream plain = new BufferedOutputStream(Files.newOutputStream(plainCopy), CHUNK_BYTES);
                OutputStream odd = new BufferedOutputStream(Files.newOutputStream(oddCopy), CHUNK_BYTES)) {
            Sieve sieve = new Sieve(file, heedCancel);
            for (OddRecord record : scanned.odd()) {
                for (long lines = sieve.copy(plain, record.start(), Long.MAX_VALUE); lines > 0; lines--) {
                    odd.write('\n');
                }
                sieve.copy(odd, Long.MAX_VALUE, record.lines());
                for (long line = 0; line < record.lines(); line++, gaps++) {
                    plain.write(nulls);
                }
            }
            sieve.copy(plain, Long.MAX_VALUE, Long.MAX_VALUE);
        } catch (IOException e) {
            throw layout.file().failure(0, "The file cannot be read through the temporary folder: " + e + ".");
        }
        return new Parts(
                new ScannedFile(
                        copy(layout, plainCopy),
                        true,
                        scanned.hasLf(),
                        scanned.hasCrLf(),
                        scanned.rows(),
                        gaps,
                        List.of(),
                        scanned.shapes()),
                copy(layout, oddCopy));
    }

    private static CsvLayout copy(CsvLayout layout, Path path) {
        DataFile copy = DataFile.spooled(layout.file().name(), path, Optional.empty());
        return new CsvLayout(
                layout.table().in(copy), layout.encoding(), layout.delimiter(), layout.quote(), layout.spaced());
    }

    /** Up to that place, that many line feeds or the end, whichever comes first. Gives the number of line feeds. */
    private long copy(OutputStream to, long until, long mostLines) throws IOException {
        long lines = 0;
        while (lines < mostLines && chunkStart + at < until && (at < length || refill())) {
            int end = (int) Math.min(length, until - chunkStart);
            int next = at;
            while (next < end && lines < mostLines) {
                lines += chunk[next++] == '\n' ? 1 : 0;
            }
            to.write(chunk, at, next - at);
            at = next;
        }
        return lines;
    }

    private boolean refill() throws IOException {
        heedCancel.run();
        chunkStart += length;
        at = 0;
        length = file.readNBytes(chunk, 0, CHUNK_BYTES);
        return length > 0;
    }
}
