package io.smelter.project.read;

import static io.smelter.sql.Names.fold;

import io.smelter.error.Place;
import io.smelter.sql.Engine;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A project file, with the parts of its path, such as {@code gold/sales.sqlserver.sql}. */
public record DefinitionFile(
        String path, String folder, String name, @Nullable Engine engine, String text) {
    private static final Pattern HEADER = Pattern.compile("(?s)\\A(?:\\s|--[^\\n]*+)*+/\\*---(.*?)-{3,}\\*/");

    public static DefinitionFile of(String path, String text) {
        String name = path.substring(path.lastIndexOf('/') + 1, path.lastIndexOf('.'));
        String folder = path.substring(0, path.indexOf('/'));
        for (Engine engine : Engine.values()) {
            if (fold(name).endsWith("." + engine.id())) {
                return new DefinitionFile(path, folder, name.substring(0, name.lastIndexOf('.')), engine, text);
            }
        }
        return new DefinitionFile(path, folder, name, null, text);
    }

    boolean isSql() {
        return fold(path).endsWith(".sql");
    }

    Place place() {
        return new Place(path, 0);
    }

    /** Gives the file's YAML, on the lines that it has in the file. A model need not have any. */
    public Optional<String> yaml() {
        if (!isSql()) {
            return Optional.of(text);
        }
        Matcher header = HEADER.matcher(text);
        return header.lookingAt()
                ? Optional.of(text.substring(0, header.start(1)).replaceAll("[^\\n]", " ")
                        + header.group(1).replaceFirst("\\A-+(?=\\r?\\n)", ""))
                : Optional.empty();
    }

    /** Gives a model's text with spaces in place of its header. */
    String withoutHeader() {
        Matcher header = HEADER.matcher(text);
        if (!header.lookingAt()) {
            return text;
        }
        int start = header.start(1) - "/*---".length();
        return text.substring(0, start) + " ".repeat(header.end() - start) + text.substring(header.end());
    }
}
