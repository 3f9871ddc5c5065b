package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Engine;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A file's path, taken apart: {@code gold/sales.sqlserver.sql}. */
record DefinitionFile(
        String path, String folder, String name, @Nullable Engine engine, String text) {
    private static final Pattern HEADER = Pattern.compile("(?s)\\A(?:\\s|--[^\\n]*+)*+/\\*---(.*?)-{3,}\\*/");

    static DefinitionFile of(String path, String text) {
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

    /** The file's YAML, on the lines that it has in the file. A model need not have any. */
    Optional<String> yaml() {
        if (!isSql()) {
            return Optional.of(text);
        }
        Matcher header = HEADER.matcher(text);
        return header.lookingAt()
                ? Optional.of(text.substring(0, header.start(1)).replaceAll("[^\\n]", " ")
                        + header.group(1).replaceFirst("\\A-+(?=\\r?\\n)", ""))
                : Optional.empty();
    }

    /** A header in the wrong place or left open would otherwise pass for a comment, and its keys be ignored. */
    boolean hasStrayHeader() {
        return isSql()
                && yaml().isEmpty()
                && Pattern.compile("/\\*\\s*---\\s+(?:#.*\\s+)*[a-z_]+:")
                        .matcher(text)
                        .find();
    }
}
