package io.smelter.source.input;

import java.io.IOException;
import java.io.Reader;
import java.nio.charset.Charset;

// TRANSITIONAL
public final class CheckedText {
    private CheckedText() {}

    public static Reader document(DataFile file, Charset encoding) throws IOException {
        return file.open(encoding);
    }
}
