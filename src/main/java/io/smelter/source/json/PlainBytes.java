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
    private int recent;

    PlainBytes(InputStream bytes) {
        super(bytes);
    }

    boolean arePlain() {
        return plain && position - lineStart < MAX_LINE_BYTES;
    }

    @Override
    public int read(byte[] chunk, int offset, int length) throws IOException {
        int read = in.read(chunk, offset, length);
        plain &= position > 0 || read <= 0 || chunk[offset] == '{';
        int last = recent;
        for (int i = 0; i < read; i++) {
            int b = chunk[offset + i] & 0xff;
            if (b == '\n') {
                plain &= position + i - lineStart < MAX_LINE_BYTES;
                lineStart = position + i;
            } else if (b == 0 || (last & 0xff) == '\r') {
                plain = false;
            }
            last = (last << 8 | b) & 0xffffff;
            if ((last | LOWER_CASE) == ESCAPED_SURROGATE) {
                plain = false;
            }
        }
        recent = last;
        position += Math.max(read, 0);
        return read;
    }
}
