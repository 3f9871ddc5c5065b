package io.smelter.source.draft;

import io.smelter.project.yaml.YamlText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A table's definition, as {@code smelter init} proposes it.
 *
 * @param part distinguishes it from the other tables of its file, if there are any
 * @param source the keys of {@code source}, with values that are YAML already
 * @param rejects how many of the source's rows cannot be loaded
 * @param cautions what the user should check before using it
 */
public record Draft(
        String part,
        Map<String, String> source,
        List<DraftColumn> columns,
        long rejects,
        List<String> cautions,
        Suggestions suggestions) {

    public String yaml() {
        List<String> lines = new ArrayList<>();
        cautions.forEach(caution -> lines.add(YamlText.comment(caution)));
        lines.add("source: " + YamlText.map(source));
        if (rejects > 0) {
            lines.add("max_rejects: " + rejects);
        }
        if (!columns.isEmpty()) {
            lines.add("columns:");
            columns.forEach(column -> column.yaml().forEach(line -> lines.add("  " + line)));
        }
        lines.add("");
        lines.addAll(suggestions.yaml());
        return String.join("\n", lines).stripTrailing() + "\n";
    }
}
