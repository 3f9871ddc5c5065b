package io.smelter.load;

import static java.util.regex.Matcher.quoteReplacement;

import io.smelter.project.Project;
import io.smelter.project.Table;
import io.smelter.sql.Hashes;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Hashes a table's logic so that neither a renamed table nor a new credential is a change that has it read again. */
final class LogicHash {
    private LogicHash() {}

    /**
     * The hash on record, if the logic differs from it only in that; otherwise the logic's own.
     *
     * @param used the routines and the logic upstream that the table's own logic rests on
     */
    static String of(Project project, Table table, Past past, String used) {
        String logic = table.logic().text() + used;
        String withFormerNames = logic;

        for (Table input : Stream.concat(Stream.of(table), project.graph().upstream(table).stream())
                .toList()) {
            if (input.renamedFrom() != null) {
                withFormerNames = replace(withFormerNames, input.name(), input.renamedFrom());
            }
        }
        // A hash that was stored with a credential in it stays valid until that credential changes.
        List<String> former =
                List.of(Hashes.of(withFormerNames), Hashes.of(table.logic().textWithSecrets() + used));
        return past.state()
                .map(state -> state.lineage().logic())
                .filter(former::contains)
                .orElseGet(() -> Hashes.of(logic));
    }

    private static String replace(String logic, TableName name, TableName former) {
        String dot = "([\"\\]]? ?\\. ?[\"\\[]?)";
        return Pattern.compile(
                        "(?i)(?<!\\w)" + Pattern.quote(name.schema()) + dot + Pattern.quote(name.table()) + "(?!\\w)")
                .matcher(logic)
                .replaceAll(quoteReplacement(former.schema()) + "$1" + quoteReplacement(former.table()));
    }
}
