package io.smelter.source.archive;

import static io.smelter.sql.Names.fold;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;

/** The ways in which one file may be compressed. Each is known by its first bytes, whatever the file's name. */
public enum Compression {
    GZIP("\\x1F\\x8B"),
    BZIP2("BZh[1-9](1AY&SY|\\x17rE8P\\x90)"),
    /** Parallel compressors start with a frame that is to be skipped. */
    ZSTD("\\x28\\xB5\\x2F\\xFD|[\\x50-\\x5F]\\x2A\\x4D\\x18");

    static final int HEAD_BYTES = 10;
    static final int CHUNK_BYTES = 1 << 16;

    private final Pattern signature;

    Compression(String signature) {
        this.signature = Pattern.compile(signature);
    }

    /** Unpacks a compressed file into the spool, so that every reader has plain bytes that it can read twice. */
    public static DataFile unpacked(DataFile file, Workspace workspace) {
        Optional<Compression> compression = of(file.head(HEAD_BYTES));
        if (compression.isEmpty()) {
            return file;
        }
        try (InputStream packed = new BufferedInputStream(Files.newInputStream(file.path()), CHUNK_BYTES);
                InputStream plain = new UnpackGuard(file, compression.get().toString())
                        .guard(() -> compression.get().open(packed))) {
            return DataFile.spooled(file.name(), spool(plain, workspace), Optional.ofNullable(file.format()));
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    static Path spool(InputStream bytes, Workspace workspace) throws IOException {
        Path copy = workspace.temporaryFile();
        try (OutputStream to = Files.newOutputStream(copy)) {
            byte[] chunk = new byte[CHUNK_BYTES];
            for (int read; (read = bytes.readNBytes(chunk, 0, CHUNK_BYTES)) > 0; ) {
                workspace.load().requireNotCancelled();
                to.write(chunk, 0, read);
            }
        }
        return copy;
    }

    static Optional<Compression> of(String head) {
        return Arrays.stream(values())
                .filter(kind -> kind.signature.matcher(head).lookingAt())
                .findFirst();
    }

    /** Opens all the streams that follow each other, as {@code cat} and parallel compressors write them. */
    InputStream open(InputStream packed) throws IOException {
        return switch (this) {
            case GZIP ->
                GzipCompressorInputStream.builder()
                        .setInputStream(packed)
                        .setDecompressConcatenated(true)
                        .get();
            case BZIP2 -> new BZip2CompressorInputStream(packed, true);
            case ZSTD -> new ZstdInputStreamNoFinalizer(packed);
        };
    }

    @Override
    public String toString() {
        return fold(name());
    }
}
