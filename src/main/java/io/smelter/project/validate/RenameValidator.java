package io.smelter.project.validate;

import io.smelter.project.Problems;
import io.smelter.project.Table;
import io.smelter.project.graph.TableResolver;
import io.smelter.sql.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds each {@code renamed_from} that would take a table which another definition has or claims. */
public final class RenameValidator {
    private RenameValidator() {}

    public static void report(List<Table> tables, TableResolver resolver, Problems problems) {
        Map<TableName, Table> claims = new HashMap<>();
        for (Table table : tables) {
            TableName former = table.renamedFrom();
            if (former == null) {
                continue;
            }
            resolver.find(former)
                    .filter(owner -> !owner.name().equals(table.name()))
                    .ifPresent(
                            owner -> problems.add(
                                    table.place(),
                                    "'renamed_from' names " + former + ", which " + owner.place()
                                            + " still defines. Remove that file; or, if the rename is done, remove 'renamed_from'."));
            Table other = claims.putIfAbsent(former, table);
            if (other != null) {
                problems.add(
                        table.place(),
                        "'renamed_from' names " + former + ", as " + other.place()
                                + " does. Only one table can take its place: remove the key from the other.");
            }
        }
    }
}
