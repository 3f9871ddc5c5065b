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
 * Hashes a table's logic so that neither a renamed table nor a new credential is a change that has it read again.
 *
 * <p>After such an edit the record holds two hashes: the one from before, which goes on identifying the logic, and that
 * of the present text. So the logic is still known once {@code renamed_from} has been removed.
 */
final class LogicHash {
    private static final String SEPARATOR = "=";

    private LogicHash() {}

    /**
     * What is to be put on record.
     *
     * @param used the routines and the logic upstream that the table's own logic rests on
     */
    static String of(Project project, Table table, PreviousLoad previousLoad, String used) {
        String logic = table.logic().text() + used;
        String withFormerNames = logic;

        for (Table input : Stream.concat(Stream.of(table), project.graph().upstream(table).stream())
                .toList()) {
            if (input.renamedFrom() != null) {
                withFormerNames = replace(withFormerNames, input.name(), input.renamedFrom());
            }
        }
        // A hash that was stored with a credential in it stays valid until that credential changes.
        String own = Hashes.of(logic);
        List<String> same =
                List.of(own, Hashes.of(withFormerNames), Hashes.of(table.logic().textWithSecrets() + used));
        return previousLoad
                .state()
                .map(state -> state.lineage().logic())
                .filter(recorded -> same.stream().anyMatch(recorded::endsWith))
                .map(LogicHash::identity)
                .filter(identity -> !identity.equals(own))
                .map(identity -> identity + SEPARATOR + own)
                .orElse(own);
    }

    /** The part of a record that stays the same as long as the logic does. */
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
