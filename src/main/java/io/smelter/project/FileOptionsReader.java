package io.smelter.project;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** Reads the keys of {@code source:} that say how its files are read. */
final class FileOptionsReader {
    static final List<String> KEYS = List.of("delimiter", "header", "encoding");

    private FileOptionsReader() {}

    static FileOptions read(Setting source, Setting table) {
        boolean header = source.get("header").flag(true);
        if (!header && table.get("columns").entries().isEmpty()) {
            source.get("header").problem("Without a header, 'columns' must list the file's columns in order. Add it.");
        }
        return new FileOptions(
                source.get("encoding").as(FileOptionsReader::encoding).orElse(StandardCharsets.UTF_8),
                source.get("delimiter").as(FileOptionsReader::delimiter).orElse(null),
                header);
    }

    private static String delimiter(String text) {
        String delimiter = text.equals("\\t") || text.equalsIgnoreCase("tab") ? "\t" : text;
        if (delimiter.length() != 1 || "\"\r\n".contains(delimiter)) {
            throw new IllegalArgumentException(
                    "The delimiter must be one character in quotes, such as \";\" or \"\\t\".");
        }
        return delimiter;
    }

    private static Charset encoding(String name) {
        try {
            return Charset.forName(name);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "Unknown encoding '" + name + "'. Common ones are utf-8, utf-16 and windows-1252.", e);
        }
    }
}
