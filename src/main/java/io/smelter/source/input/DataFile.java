package io.smelter.source.input;

import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Format;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * A file below the data folder, or in the spool.
 *
 * @param name what messages and rejects call it: for one in the data folder, its path from there, with slashes
 * @param stamp its size and times when it was found
 * @param format what its name or media type says that it is
 */
public record DataFile(
        String name, Path path, String stamp, @Nullable Format format) {
    /** What stands for bytes that the encoding lacks. */
    public static final char UNDECODABLE = '\uFFFF';

    /** A complete file from {@link Workspace#temporaryFile}, gzipped or not. The {@code format} option outranks its own. */
    public static DataFile spooled(String name, Path path, Optional<Format> format) {
        try {
            return new DataFile(name, path, stampOf(path), format.orElse(null));
        } catch (IOException e) {
            throw new Failure("The temporary file for " + name + " cannot be read: " + e + ".", e);
        }
    }

    /** The finished files that a glob matches in any letter case, in {@link FileOrder}. */
    public static List<DataFile> matching(Path folder, String glob) {
        return FileListing.of(folder, glob).files();
    }

    public static boolean isPattern(String text) {
        return text.matches("(?s).*[*?\\[{].*");
    }

    static String stampOf(Path path) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        // Copying can set a file's modification time, but not its change time.
        boolean hasChangeTime =
                path.getFileSystem().supportedFileAttributeViews().contains("unix");
        return attributes.size() + "@" + attributes.lastModifiedTime()
                + (hasChangeTime ? "@" + Files.getAttribute(path, "unix:ctime") : "");
    }

    /** Of its content. Two checksums that the processor computes, where a digest would take as long as the load. */
    public String fingerprint() {
        Checksum first = new CRC32C();
        Checksum second = new CRC32();
        long size = 0;
        try (InputStream bytes = Files.newInputStream(path)) {
            byte[] chunk = new byte[1 << 16];
            for (int read; (read = bytes.read(chunk)) > 0; size += read) {
                first.update(chunk, 0, read);
                second.update(chunk, 0, read);
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
        return "%d-%08x%08x".formatted(size, first.getValue(), second.getValue());
    }

    public void requireUnchanged() {
        try {
            if (!stampOf(path).equals(stamp)) {
                throw failure(0, "The file changed while it was read. Run again once it is complete.");
            }
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** The file's text, without a byte-order mark. Bytes that the encoding lacks become {@link #UNDECODABLE}. */
    public Reader open(Charset encoding) throws IOException {
        return withoutByteOrderMark(decoded(Files.newInputStream(path), encoding));
    }

    private static Reader decoded(InputStream bytes, Charset encoding) {
        return new InputStreamReader(
                bytes,
                encoding.newDecoder()
                        .onMalformedInput(CodingErrorAction.REPLACE)
                        .onUnmappableCharacter(CodingErrorAction.REPLACE)
                        .replaceWith(String.valueOf(UNDECODABLE)));
    }

    private static Reader withoutByteOrderMark(Reader whole) throws IOException {
        BufferedReader text = new BufferedReader(whole);
        text.mark(1);
        if (text.read() != '\uFEFF') {
            text.reset();
        }
        return text;
    }

    public Failure failure(long line, String sentence) {
        return new PlacedFailure(new Place(name, (int) Math.min(line, Integer.MAX_VALUE)), sentence);
    }

    public Failure unreadable(Exception cause) {
        return failure(0, "The file cannot be read: " + cause + ".");
    }

    public static boolean isNotText(char c) {
        return c == UNDECODABLE || c == '\0';
    }

    public Failure notText(char c, long line, Charset encoding) {
        return failure(
                line,
                c == UNDECODABLE
                        ? "This line is not " + encoding
                                + " text. Set 'encoding' in the source, such as encoding: windows-1252 or utf-16."
                        : "This line has a NUL character. Remove it or, if the file is UTF-16, set 'encoding' in the"
                                + " source, such as encoding: utf-16le.");
    }
}
