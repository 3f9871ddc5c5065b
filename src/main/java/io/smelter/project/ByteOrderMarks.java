package io.smelter.project;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Lets a byte-order mark name a file's encoding. Nothing else about an encoding is guessed. */
public final class ByteOrderMarks {
    private ByteOrderMarks() {}

    /** Gives the encoding that the file's mark names, or else the stated one. Decoding with it leaves the mark in the text. */
    public static Charset encodingOf(Path file, Charset stated) throws IOException {
        try (BOMInputStream bytes = BOMInputStream.builder()
                .setPath(file)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get()) {
            return bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : stated;
        }
    }
}
