package io.smelter.source.input;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.Charset;

/** A file's text, which fails with the line at the first character that is not text, or that makes a line too long. */
public final class CheckedText extends Reader {
    private final DataFile file;
    private final Charset encoding;
    private final boolean limitsLines;
    private final Reader text;
    private long line = 1;
    private long lineChars;
    private char previous;

    private CheckedText(DataFile file, Charset encoding, boolean limitsLines) throws IOException {
        this.file = file;
        this.encoding = encoding;
        this.limitsLines = limitsLines;
        this.text = file.open(encoding);
    }

    public static Reader document(DataFile file, Charset encoding) throws IOException {
        return new CheckedText(file, encoding, false);
    }

    public static BufferedReader lines(DataFile file, Charset encoding) throws IOException {
        return new BufferedReader(new CheckedText(file, encoding, true));
    }

    @Override
    public int read(char[] chunk, int offset, int length) throws IOException {
        int read = text.read(chunk, offset, length);
        for (int i = offset; i < offset + read; i++) {
            char c = chunk[i];
            if (c == '\r' || c == '\n') {
                line += c == '\n' && previous == '\r' ? 0 : 1;
                lineChars = 0;
            } else if (DataFile.isNotText(c)) {
                throw file.notText(c, line, encoding);
            } else if (++lineChars > Limits.RECORD_CHARS && limitsLines) {
                throw file.failure(
                        line,
                        "This line has more than 8 million characters, which is the limit. If the file is one document, set format: json.");
            }
            previous = c;
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        text.close();
    }
}
