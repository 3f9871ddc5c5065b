package io.smelter.source.json;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * Watches for what Jackson lets pass and DuckDB does not: a byte-order mark, UTF-16, a lone carriage return, a very
 * long line, an escape that may be half a character.
 */
final class PlainBytes extends FilterInputStream {
    private static final int MAX_LINE_BYTES = 1_000_000;
    private static final int ESCAPED_SURROGATE = '\\' << 16 | 'u' << 8 | 'd';
    private static final int LOWER_CASE = 0x20;

    private boolean plain = true;
    private long position;
    private long lineStart;
    private long lines;
    private int recent;

    /** How many more bytes matter because of what stood before them. */
    private int toWatch;

    PlainBytes(InputStream bytes) {
        super(bytes);
    }

    long lines() {
        return lines;
    }

    boolean arePlain() {
        return plain && position - lineStart < MAX_LINE_BYTES;
    }

    @Override
    public int read(byte[] chunk, int offset, int length) throws IOException {
        int read = in.read(chunk, offset, length);
        plain &= position > 0 || read <= 0 || chunk[offset] == '{';
        for (int i = 0; i < read; i++) {
            int b = chunk[offset + i] & 0xff;
            if (b <= '\r' || b == '\\' || toWatch > 0) {
                watch(b, position + i);
            }
        }
        position += Math.max(read, 0);
        return read;
    }

    private void watch(int b, long at) {
        if (b == '\n') {
            plain &= at - lineStart < MAX_LINE_BYTES;
            lineStart = at;
            lines++;
        } else if (b == 0 || (recent & 0xff) == '\r') {
            plain = false;
        }
        recent = (recent << 8 | b) & 0xffffff;
        plain &= (recent | LOWER_CASE) != ESCAPED_SURROGATE;
        toWatch = b == '\\' ? 2 : b == '\r' ? 1 : toWatch - 1;
    }
}
