package io.smelter.source.input;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.project.ByteOrderMarks;
import io.smelter.project.Format;
import io.smelter.source.store.FileListing;
import io.smelter.source.store.Fingerprint;
import io.smelter.source.store.LocalFolder;
import io.smelter.source.store.StoredFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A file on the local disk, as readers take it: in the data folder, or in the spool.
 *
 * @param name what messages and rejects call it: for a file from a store, its name there
 * @param format what its name or media type says that it is
 */
public record DataFile(String name, Path path, @Nullable Format format) {

    /** Wraps a complete temporary file, gzipped or not. The {@code format} option overrides the format given here. */
    public static DataFile spooled(String name, Path path, Optional<Format> format) {
        return new DataFile(name, path, format.orElse(null));
    }

    /** Asks a file's store for a local file, which the store may download into a temporary one. */
    public static DataFile of(StoredFile file, Supplier<Path> temporaryFile) {
        try {
            return new DataFile(
                    file.name(),
                    file.store().localFile(file.name(), temporaryFile),
                    Format.ofFileName(file.name()).orElse(null));
        } catch (IOException e) {
            throw StoredFile.unreadable(file.name(), e);
        }
    }

    /** Finds the finished files that a glob matches in a local folder, which needs no temporary file. */
    public static List<DataFile> matching(Path folder, String glob) {
        return FileListing.of(new LocalFolder(folder), glob).files().stream()
                .map(file -> of(file, () -> {
                    throw new IllegalStateException("A local file is never copied");
                }))
                .toList();
    }

    public String fingerprint() {
        try (InputStream bytes = Files.newInputStream(path)) {
            return Fingerprint.of(bytes);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Gives the first bytes, each as one character, to compare with a format's signature. */
    public String head(int length) {
        try (InputStream bytes = Files.newInputStream(path)) {
            return new String(bytes.readNBytes(length), StandardCharsets.ISO_8859_1);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    public DataFile withFormat(Format other) {
        return new DataFile(name, path, other);
    }

    /** Gives the file's encoding: the one that its byte-order mark names, or else the stated one. */
    public Charset encoding(Charset stated) {
        try {
            return ByteOrderMarks.encodingOf(path, stated);
        } catch (IOException e) {
            throw unreadable(e);
        }
    }

    /** Opens the file's text, which fails with the line if it is not in the encoding. See {@link TextDecoder}. */
    public Reader open(Charset encoding) throws IOException {
        return new TextDecoder(this, encoding, Long.MAX_VALUE);
    }

    /** Opens the text for a reader that holds a whole line in memory, so that a line's length is limited too. */
    public BufferedReader openLines(Charset encoding) throws IOException {
        return new BufferedReader(new TextDecoder(this, encoding, Limits.RECORD_CHARS));
    }

    /** Gives an error at a line of this file; line 0 stands for the whole file. */
    public Failure failure(
            long line, ErrorCode code, @CompileTimeConstant String template, @Nullable Object... arguments) {
        return new PlacedFailure(new Place(name, (int) Math.min(line, Integer.MAX_VALUE)), code, template, arguments);
    }

    public Failure unreadable(Exception cause) {
        return StoredFile.unreadable(name, cause);
    }
}
