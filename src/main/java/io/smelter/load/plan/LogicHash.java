package io.smelter.load.plan;

import static java.util.regex.Matcher.quoteReplacement;

import io.smelter.load.context.PreviousLoad;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.sql.Hashes;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Hashes a table's logic, such that renaming a table or changing a credential does not cause a full read.
 *
 * <p>After such an edit the stored value is {@code IDENTITY=CURRENT}: the earlier hash, which still identifies the
 * logic, and the hash of the present text. The logic is therefore still recognised once {@code renamed_from} is
 * removed.
 */
final class LogicHash {
    private static final String SEPARATOR = "=";

    private LogicHash() {}

    /**
     * Gives the value to store.
     *
     * @param dependencies the text of the routines, and the hashes of the upstream tables, that the logic depends on
     */
    static String of(Project project, Table table, PreviousLoad previousLoad, String dependencies) {
        String logic = table.logic().text() + dependencies;
        String withFormerNames = logic;

        for (Table input : Stream.concat(Stream.of(table), project.graph().upstream(table).stream())
                .toList()) {
            if (input.renamedFrom() != null) {
                withFormerNames = replace(withFormerNames, input.name(), input.renamedFrom());
            }
        }
        // A hash that was stored with a credential in it stays valid until that credential changes.
        String current = Hashes.of(logic);
        List<String> equivalent = List.of(
                current, Hashes.of(withFormerNames), Hashes.of(table.logic().textWithSecrets() + dependencies));
        return previousLoad
                .state()
                .map(state -> state.lineage().logic())
                .filter(recorded -> equivalent.stream().anyMatch(recorded::endsWith))
                .map(LogicHash::identity)
                .filter(identity -> !identity.equals(current))
                .map(identity -> identity + SEPARATOR + current)
                .orElse(current);
    }

    /** Gives the part of a stored value that stays the same as long as the logic does. */
    static String identity(String recorded) {
        int end = recorded.indexOf(SEPARATOR);
        return end < 0 ? recorded : recorded.substring(0, end);
    }

    private static String replace(String logic, TableName name, TableName former) {
        String dot = "([\"\\]]? ?\\. ?[\"\\[]?)";
        return Pattern.compile(
                        "(?i)(?<!\\w)" + Pattern.quote(name.schema()) + dot + Pattern.quote(name.table()) + "(?!\\w)")
                .matcher(logic)
                .replaceAll(quoteReplacement(former.schema()) + "$1" + quoteReplacement(former.table()));
    }
}
