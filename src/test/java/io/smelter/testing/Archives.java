package io.smelter.testing;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.io.function.IOFunction;

/** Packs test files. */
public final class Archives {
    private Archives() {}

    /** Takes names and contents in turn. A content is text or bytes. */
    public static byte[] zip(Object... namesAndContents) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(packed)) {
            for (int i = 0; i < namesAndContents.length; i += 2) {
                zip.putNextEntry(new ZipEntry((String) namesAndContents[i]));
                zip.write(bytes(namesAndContents[i + 1]));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }

    public static byte[] gzip(Object... parts) {
        return each(GZIPOutputStream::new, parts);
    }

    public static byte[] bzip2(Object... parts) {
        return each(BZip2CompressorOutputStream::new, parts);
    }

    public static byte[] zstd(Object... parts) {
        return each(ZstdOutputStream::new, parts);
    }

    /** Compresses each part by itself, and joins the results. */
    private static byte[] each(IOFunction<OutputStream, OutputStream> compressor, Object... parts) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        for (Object part : parts) {
            try (OutputStream out = compressor.apply(packed)) {
                out.write(bytes(part));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return packed.toByteArray();
    }

    private static byte[] bytes(Object content) {
        return content instanceof byte[] bytes ? bytes : content.toString().getBytes(StandardCharsets.UTF_8);
    }
}
