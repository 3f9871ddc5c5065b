package io.smelter.project.read;

import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.yaml.Setting;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** Reads {@code write:} and the keys that belong to its modes. */
final class WriteReader {
    private static final List<String> OF_ANY_MODE = List.of("description", "source", "depends_on", "write", "checks");
    private static final List<String> OF_ROWS = List.of(
            "target",
            "retries",
            "timeout",
            "extract",
            "columns",
            "retired",
            "key",
            "latest_by",
            "where",
            "reject_when",
            "lookups",
            "max_rejects",
            "max_shrink",
            "indexes",
            "columnstore",
            "distribute_by",
            "on_change",
            "renamed_from",
            "grants",
            "before",
            "after");
    private static final Map<String, List<String>> OF_MODE = new TreeMap<>(Map.of(
            "replace", ofRows("truncate", "surrogate_key", "members", "compare"),
            "recreate", ofRows("surrogate_key", "members", "compare"),
            "append", ofRows("changed_files", "same_content", "surrogate_key", "members", "compare"),
            "merge",
                    ofRows(
                            "missing",
                            "deletes",
                            "deleted_when",
                            "surrogate_key",
                            "members",
                            "compare",
                            "scd",
                            "changed_at",
                            "late_changes",
                            "within",
                            "system_columns"),
            "window", ofRows("missing"),
            "view", List.of("grants", "target", "retries", "timeout"),
            "script", List.of("timeout", "produces", "fail_on_message")));

    private WriteReader() {}

    private static List<String> ofRows(String... more) {
        return Stream.concat(OF_ROWS.stream(), Stream.of(more)).toList();
    }

    static Write read(Setting root) {
        Optional<String> stated = root.get("write").oneOf(OF_MODE.keySet().toArray(String[]::new));
        String mode = stated.orElse("replace");
        Set<String> known = new TreeSet<>(OF_ANY_MODE);
        OF_MODE.values().forEach(known::addAll);
        root.allowing(known);
        if (stated.isPresent() || !root.get("write").isPresent()) {
            root.entries().forEach(entry -> requireMode(entry, mode));
        }
        return switch (mode) {
            case "recreate" -> new Write.Recreate();
            case "append" ->
                new Write.Append(
                        word(root.get("changed_files"), Write.ChangedFiles.REFUSE, "replace", "append"),
                        word(root.get("same_content"), Write.SameContent.ASK, "skip", "load"));
            case "merge" -> merge(root);
            case "window" -> new Write.Window(word(root.get("missing"), Write.Missing.UNSTATED, "keep", "delete"));
            case "view" -> new Write.View();
            case "script" ->
                new Write.Script(
                        SettingsReader.references(root.get("produces")).stream()
                                .map(Table.Reference::name)
                                .toList(),
                        root.get("fail_on_message").as(WriteReader::regex).orElse(null));
            default -> new Write.Replace(root.get("truncate").flag(true));
        };
    }

    private static void requireMode(Setting entry, String mode) {
        List<String> modes = OF_MODE.entrySet().stream()
                .filter(keys -> keys.getValue().contains(entry.key()))
                .map(Map.Entry::getKey)
                .toList();
        if (!modes.isEmpty() && !modes.contains(mode)) {
            entry.problem("'%s' does nothing with write: %s. Remove it, or use write: %s."
                    .formatted(entry.key(), mode, String.join(" or ", modes)));
        }
    }

    private static Write merge(Setting root) {
        // A change feed reports deletes, so its snapshot must not keep what it would have deleted.
        boolean feed = root.get("extract").isMap()
                ? root.get("extract").get("cdc").isPresent()
                : root.get("extract")
                        .text()
                        .filter("change_tracking"::equalsIgnoreCase)
                        .isPresent();
        return new Write.Merge(
                word(root.get("missing"), feed ? Write.Missing.DELETE : Write.Missing.UNSTATED, "keep", "delete"),
                root.get("deletes").oneOf("flag").isPresent(),
                root.get("deleted_when").sql().orElse(null),
                root.get("within").texts());
    }

    static <E extends Enum<E>> E word(Setting setting, E otherwise, String... words) {
        return setting.oneOf(words)
                .map(word -> Enum.valueOf(otherwise.getDeclaringClass(), word.toUpperCase(Locale.ROOT)))
                .orElse(otherwise);
    }

    private static Pattern regex(String text) {
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("This is not a regular expression: " + e.getDescription() + ".", e);
        }
    }
}
