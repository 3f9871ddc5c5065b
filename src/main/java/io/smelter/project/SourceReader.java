package io.smelter.project;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/** Reads {@code source:}. */
final class SourceReader {
    private SourceReader() {}

    static Source read(Setting table) {
        Setting source = table.get("source").required("{file: orders.csv}");
        source.allowing("file", "delimiter", "header", "encoding");
        Setting glob = source.isMap() ? source.get("file").required("orders/*.csv") : source.get("file");
        boolean header = source.get("header").flag(true);
        if (!header && table.get("columns").entries().isEmpty()) {
            source.get("header").problem("Without a header, 'columns' must list the file's columns in order. Add it.");
        }
        return new Source.File(
                glob.place(),
                glob.as(SourceReader::glob).orElse(""),
                source.get("delimiter").as(SourceReader::delimiter).orElse(null),
                header,
                source.get("encoding").as(SourceReader::encoding).orElse(StandardCharsets.UTF_8));
    }

    private static String glob(String text) {
        String glob = text.replace('\\', '/');
        if (glob.matches("(/|[A-Za-z]:/).*") || List.of(glob.split("/", -1)).contains("..")) {
            throw new IllegalArgumentException("'" + text
                    + "' leaves the data folder. Write the path from there, and name the folder with --data.");
        }
        try {
            FileSystems.getDefault().getPathMatcher("glob:" + glob);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("'" + text + "' is not a file pattern: " + e.getDescription() + ".", e);
        }
        return glob.replaceAll("(?<![^/])\\./", "");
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
