package io.smelter.source.csv;

import io.smelter.source.layout.Line;
import java.io.IOException;
import java.io.Reader;
import java.nio.CharBuffer;

/**
 * Gives FastCSV the escape character that it lacks.
 *
 * <p>Before parsing, each escaped quote, separator, line break or escape is replaced by a stand-in that the parser takes for
 * text. After parsing it is put back. A stand-in is a high surrogate and then a private-use character, a pair that no decoded
 * text has. Before any other character the escape is plain text, as in {@code C:\temp} or {@code \N}.
 */
final class Escapes {
    private static final char MARK = Character.MIN_HIGH_SURROGATE;
    private static final char FIRST_CODE = '\uE000';

    private final char escape;
    private final String escapable;
    private long hiddenLineBreaks;

    Escapes(CsvSyntax syntax) {
        this.escape = syntax.escape();
        this.escapable = "\r\n" + escape + syntax.delimiter().charAt(0)
                + (syntax.quote() == CsvSyntax.NONE ? "" : syntax.quote());
    }

    Reader hidden(Reader text) {
        return new Reader() {
            private final char[] chunk = new char[1 << 13];
            private CharBuffer ready = CharBuffer.allocate(0);
            private boolean isEscaped;

            @Override
            public int read(char[] target, int offset, int length) throws IOException {
                while (!ready.hasRemaining()) {
                    int read = text.read(chunk);
                    if (read < 0 && !isEscaped) {
                        return -1;
                    }
                    ready = CharBuffer.wrap(read < 0 ? String.valueOf(escape) : hide(read));
                    isEscaped &= read >= 0;
                }
                int count = Math.min(length, ready.remaining());
                ready.get(target, offset, count);
                return count;
            }

            private String hide(int length) {
                StringBuilder out = new StringBuilder(length + 1);
                for (int i = 0; i < length; i++) {
                    char c = chunk[i];
                    if (isEscaped) {
                        int code = escapable.indexOf(c);
                        out.append(code < 0 ? escape : MARK).append(code < 0 ? c : (char) (FIRST_CODE + code));
                    } else if (c != escape) {
                        out.append(c);
                    }
                    isEscaped = !isEscaped && c == escape;
                }
                return out.toString();
            }

            @Override
            public void close() throws IOException {
                text.close();
            }
        };
    }

    /** Puts the escaped characters back, and corrects the line's number for the line breaks that the parser did not see. */
    Line restored(Line line) {
        long number = line.number() + hiddenLineBreaks;
        return new Line(
                number,
                line.height(),
                line.fields().stream().map(this::restored).toList());
    }

    private String restored(String field) {
        if (field.indexOf(MARK) < 0) {
            return field;
        }
        StringBuilder out = new StringBuilder(field.length());
        for (int i = 0; i < field.length(); i++) {
            char c = field.charAt(i);
            if (c == MARK && !Character.isLowSurrogate(field.charAt(i + 1))) {
                c = escapable.charAt(field.charAt(++i) - FIRST_CODE);
                hiddenLineBreaks += c == '\n' ? 1 : 0;
            }
            out.append(c);
        }
        return out.toString();
    }
}
