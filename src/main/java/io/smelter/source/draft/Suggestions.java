package io.smelter.source.draft;

import io.smelter.project.yaml.YamlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Suggests how to load a table incrementally. It is written as comments, because only the source's owner knows whether
 * the key and the cursor will stay valid.
 *
 * @param evidence a sentence on why the key is likely
 */
public record Suggestions(List<String> key, String evidence, Optional<String> cursor) {

    private static final Pattern CHANGE_TIME = Pattern.compile("\\b(updated?|modified|changed?|edited)\\b");

    /** Finds a date column whose name suggests that it is set at every change. */
    static Optional<String> cursorAmong(List<DraftColumn> columns) {
        return columns.stream()
                .filter(column -> column.type().hasDate())
                .map(DraftColumn::name)
                .filter(name -> CHANGE_TIME.matcher(ColumnNames.words(name)).find())
                .findFirst();
    }

    List<String> yaml() {
        if (key.isEmpty()) {
            return cursor.stream()
                    .map(name -> YamlText.comment(
                            "No key was found. With one, and write: merge, " + name + " could be the cursor."))
                    .toList();
        }
        List<String> lines = new ArrayList<>(List.of(
                evidence + " To update rows in place of reloading the table:",
                "write: merge",
                "key: " + YamlText.list(key)));
        cursor.ifPresent(name -> lines.addAll(List.of(
                "If every change moves " + name + ", to read only the changed rows:",
                "extract: {cursor: " + YamlText.value(name) + "}")));
        return lines.stream().map(YamlText::comment).toList();
    }
}
