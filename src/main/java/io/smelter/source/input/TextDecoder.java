package io.smelter.source.input;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Files;

/**
 * Decodes a file for every reader of text. It obeys and drops a byte-order mark, and fails with the line at the first malformed
 * byte or NUL character.
 *
 * <p>It calls the JDK's decoder itself because {@code InputStreamReader} discards the text just before an error, and
 * with it the line breaks that say where the error is.
 */
final class TextDecoder extends Reader {
    private final DataFile file;
    private final long maxLineChars;
    private final CharsetDecoder decoder;
    private final ReadableByteChannel channel;
    private final ByteBuffer bytes = ByteBuffer.allocate(1 << 16).flip();
    private final CharBuffer chars = CharBuffer.allocate(1 << 13).flip();
    private boolean isAtStart = true;
    private boolean isAtEnd;
    private long line = 1;
    private long lineChars;
    private char previous;

    TextDecoder(DataFile file, Charset encoding, long maxLineChars) throws IOException {
        this.file = file;
        this.maxLineChars = maxLineChars;
        this.decoder = file.encoding(encoding).newDecoder();
        this.channel = Files.newByteChannel(file.path());
    }

    @Override
    public int read(char[] target, int offset, int length) throws IOException {
        while (!chars.hasRemaining()) {
            if (isAtEnd) {
                return -1;
            }
            decode();
        }
        int count = Math.min(length, chars.remaining());
        chars.get(target, offset, count);
        return count;
    }

    private void decode() throws IOException {
        CoderResult result = decoder.decode(bytes, chars.clear(), false);
        if (result.isUnderflow() && chars.position() == 0) {
            isAtEnd = channel.read(bytes.compact()) < 0;
            result = decoder.decode(bytes.flip(), chars, isAtEnd);
            if (isAtEnd && result.isUnderflow()) {
                decoder.flush(chars);
            }
        }
        chars.flip();
        if (isAtStart && chars.hasRemaining()) {
            isAtStart = false;
            chars.position(chars.get(0) == '\uFEFF' ? 1 : 0);
        }
        checkLines();
        if (result.isError()) {
            throw file.failure(
                    line,
                    ErrorCode.WRONG_ENCODING,
                    "This line is not {} text. Set 'encoding' in the source, such as encoding: windows-1252 or utf-16.",
                    safe(decoder.charset()));
        }
    }

    private void checkLines() {
        char[] text = chars.array();
        for (int i = chars.position(); i < chars.limit(); i++) {
            char c = text[i];
            if (c == '\r' || c == '\n') {
                line += c == '\n' && previous == '\r' ? 0 : 1;
                lineChars = 0;
            } else if (c == '\0') {
                throw file.failure(
                        line,
                        ErrorCode.WRONG_ENCODING,
                        "This line has a NUL character. Remove it or, if the file is UTF-16, set 'encoding' in the source, such as encoding: utf-16le.");
            } else if (++lineChars > maxLineChars) {
                throw file.failure(
                        line,
                        ErrorCode.TOO_LARGE,
                        "This line has more than 8 million characters, which is the limit. If the file is one document, set format: json.");
            }
            previous = c;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
