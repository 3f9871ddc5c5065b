package io.smelter.project.read;

import io.smelter.project.FileOptions;
import io.smelter.project.FixedField;
import io.smelter.project.Format;
import io.smelter.project.JsonPath;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Reads the keys of {@code source:} that say how its files are read. */
final class FileOptionsReader {
    static final List<String> KEYS = List.of(
            "format",
            "encoding",
            "delimiter",
            "quote",
            "escape",
            "header",
            "short_rows",
            "sheet",
            "records",
            "explode",
            "selector",
            "raw");

    private FileOptionsReader() {}

    static FileOptions read(Setting source, Setting table) {
        boolean header = source.get("header").flag(true);
        if (!header && table.get("columns").entries().isEmpty()) {
            source.get("header").problem("Without a header, 'columns' must list the file's columns in order. Add it.");
        }
        List<FixedField> fields = FixedFieldsReader.read(table.get("columns"));
        FileOptions options = new FileOptions(
                source.get("format").as(FileOptionsReader::format).orElse(fields.isEmpty() ? null : Format.FIXED),
                source.get("encoding").as(FileOptionsReader::encoding).orElse(StandardCharsets.UTF_8),
                source.get("delimiter").as(FileOptionsReader::delimiter).orElse(null),
                source.get("quote").as(FileOptionsReader::quoteCharacter).orElse(null),
                source.get("escape").as(FileOptionsReader::escapeCharacter).orElse(null),
                source.get("header").isPresent() ? header : null,
                source.get("short_rows")
                        .oneOf("pad", "reject")
                        .filter("pad"::equals)
                        .isPresent(),
                fields,
                source.get("sheet").text().orElse(null),
                source.get("records").as(FileOptionsReader::path).orElse(null),
                source.get("explode").as(FileOptionsReader::path).orElse(null),
                source.get("selector").text().orElse(null),
                source.get("raw").flag(false));
        Optional.ofNullable(options.format())
                .flatMap(options::inapplicableOption)
                .ifPresent(source::problem);
        if (options.format() == Format.FIXED && fields.isEmpty()) {
            source.get("format")
                    .problem("A fixed-width file needs each column's position under 'columns', as in id: {at: 1-10}.");
        }
        for (String key : List.of("quote", "escape")) {
            String character = key.equals("quote") ? options.quote() : options.escape();
            if (character != null
                    && !character.isEmpty()
                    && options.delimiter() != null
                    && options.delimiter().contains(character)) {
                source.get(key).problem("'" + key + "' and 'delimiter' have the same character. Change one.");
            }
        }
        if (options.raw() && options.explode() != null) {
            source.get("explode").problem("'raw' keeps each record whole, and 'explode' splits it. Remove one.");
        }
        return options;
    }

    private static Format format(String name) {
        return Format.ofFileName("." + name)
                .orElseThrow(() -> new IllegalArgumentException("Unknown format '" + name + "'."
                        + Names.hint(
                                name,
                                Arrays.stream(Format.values())
                                        .map(Format::toString)
                                        .toList())));
    }

    private static JsonPath path(String text) {
        return JsonPath.parse(text.replaceFirst("\\[\\*]$", "").replaceFirst("^\\./", ""))
                .orElseThrow(() -> new IllegalArgumentException("'" + text
                        + "' is not a path to one array. Write keys and positions, as in data.pages[0].items."));
    }

    private static String delimiter(String text) {
        String delimiter = text.equals("\\t") || text.equalsIgnoreCase("tab") ? "\t" : text;
        if (!delimiter.matches("[^\"\r\n\\x00]{1,16}")) {
            throw new IllegalArgumentException(
                    "The delimiter must be 1 to 16 characters in quotes, such as \";\", \"\\t\" or \"~|~\".");
        }
        return delimiter;
    }

    private static String escapeCharacter(String text) {
        if (!text.matches("[\\p{Punct}&&[^,;|]]")) {
            throw new IllegalArgumentException(
                    "The escape must be one punctuation mark that is no separator, such as '\\' in single quotes.");
        }
        return text;
    }

    private static String quoteCharacter(String text) {
        if (text.equalsIgnoreCase("none")) {
            return "";
        }
        if (text.length() != 1 || text.charAt(0) <= ' ' || ",;|".contains(text)) {
            throw new IllegalArgumentException(
                    "The quote must be none, or one character that is no space or separator, such as '\"'.");
        }
        return text;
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
