package io.smelter.run.plan;

import io.smelter.control.RunRequest;
import io.smelter.error.RequestException;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.stream.Stream;

/** Refuses run options that contradict each other or the tables, before anything is queued. */
final class RunRequestValidator {
    private RunRequestValidator() {}

    static void check(Project project, RunRequest request, List<Table> tables) {
        if (request.backfills() && (request.fullRefresh() || !request.rebuild().isEmpty())) {
            throw RequestException.invalid(
                    "'from' and 'to' read a range, and fullRefresh and rebuild read everything. Choose one.");
        }
        if (request.backfills() && request.reconcile()) {
            throw RequestException.invalid(
                    "'from' and 'to' read a range, and reconcile compares the whole table. Choose one.");
        }
        if (request.backfills()
                && tables.stream().noneMatch(table -> table.extract().canBackfill())) {
            throw RequestException.invalid(
                    "'from' and 'to' are a range of a cursor, and none of the selected tables has one.");
        }
        for (String name : request.rebuild()) {
            Table table = project.find(name).orElseThrow();
            if (!tables.contains(table)) {
                throw RequestException.invalid(table.name() + " is to be rebuilt, but is not in the run. Select it.");
            }
            if (table.has(WriteTrait.UNMANAGED)) {
                throw RequestException.invalid(
                        table.name() + " is a script, and Smelter does not drop the tables of a script.");
            }
            if (table.has(SourceTrait.PUSHED)) {
                throw RequestException.invalid(
                        table.name()
                                + " holds pushed rows, which a rebuild could not read again. To start it again, drop it yourself.");
            }
            requireFactsReloaded(project, request, tables, table);
        }
        if (restartsKeysInUse(project, request)) {
            tables.stream()
                    .filter(table -> table.has(WriteTrait.UNMANAGED))
                    .findFirst()
                    .ifPresent(script -> {
                        throw RequestException.invalid(
                                "A dimension is rebuilt with its facts in one transaction, which the script "
                                        + script.name()
                                        + " cannot be part of. Select the others, and run it afterwards.");
                    });
        }
    }

    static boolean restartsKeysInUse(Project project, RunRequest request) {
        return request.rebuild().stream()
                .flatMap(name -> project.find(name).stream())
                .flatMap(table -> factsOf(project, table))
                .findAny()
                .isPresent();
    }

    /** Gives the fact tables that store this dimension's surrogate keys, which a rebuild would reassign. */
    private static Stream<Table> factsOf(Project project, Table dimension) {
        return dimension.has(SourceTrait.KEYED_BY_DAY)
                ? Stream.empty()
                : project.graph().downstream(dimension).stream()
                        .filter(fact -> fact.lookups().stream()
                                .anyMatch(lookup -> project.resolver()
                                        .find(lookup.dimension().name())
                                        .filter(dimension::equals)
                                        .isPresent()));
    }

    /** Gives the names of the tables to rebuild. Patterns are refused, because a wrong one would drop history. */
    static List<String> rebuilt(Project project, RunRequest request) {
        return request.rebuild().stream()
                .map(name -> project.find(name)
                        .orElseThrow(() -> RequestException.invalid(
                                "A rebuild drops tables with their history, so each must be named, as in gold.dim_customers. '"
                                        + name + "' is not a table.")))
                .map(table -> table.name().key())
                .distinct()
                .toList();
    }

    private static void requireFactsReloaded(Project project, RunRequest request, List<Table> tables, Table dimension) {
        List<TableName> notReloaded = factsOf(project, dimension)
                .filter(fact -> !request.rebuilds(fact.name())
                        && !(fact.isEmptiedEachLoad() && tables.contains(fact) && !fact.has(SourceTrait.PUSHED)))
                .map(Table::name)
                .toList();
        if (!notReloaded.isEmpty()) {
            throw RequestException.invalid("Rebuilding " + dimension.name() + " restarts its keys, which would point "
                    + Names.abridge(notReloaded) + " at other members. Rebuild them in the same run.");
        }
    }
}
