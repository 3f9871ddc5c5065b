package io.smelter.load;

import static java.util.regex.Matcher.quoteReplacement;

import io.smelter.project.Project;
import io.smelter.project.Table;
import io.smelter.sql.Hashes;
import io.smelter.sql.TableName;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Hashes a table's logic so that the new name of a renamed table is no change, and has nothing read again. */
final class LogicHash {
    private LogicHash() {}

    /** The hash on record, if the logic differs from it only in such names; otherwise the logic's own. */
    static String of(Project project, Table table, Past past, String logic) {
        String withFormerNames = logic;
        for (Table input : Stream.concat(Stream.of(table), project.graph().upstream(table).stream())
                .toList()) {
            if (input.renamedFrom() != null) {
                withFormerNames = replace(withFormerNames, input.name(), input.renamedFrom());
            }
        }
        String former = Hashes.of(withFormerNames);
        return past.state()
                .map(state -> state.lineage().logic())
                .filter(former::equals)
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
