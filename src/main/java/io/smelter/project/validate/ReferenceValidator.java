package io.smelter.project.validate;

import io.smelter.error.Place;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Lookup;
import io.smelter.project.Problems;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.graph.Graph;
import io.smelter.project.graph.TableResolver;
import io.smelter.sql.Names;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reports problems between definitions: lookups and their dimensions, and cursors on an upstream table's load id. */
public record ReferenceValidator(TableResolver resolver, Graph graph, Problems problems) {

    public void report(Table table) {
        if (table.source() instanceof Source.Push && graph.unit(table).size() > 1) {
            problems.add(
                    table.place(), "A pushed table loads when its rows come, so it cannot be in a group. Take it out.");
        }
        table.lookups()
                .forEach(lookup -> resolver.find(lookup.dimension().name())
                        .ifPresent(dimension -> lookup(table, lookup, dimension)));
        if (table.extract() instanceof Extract.Cursor cursor
                && cursor.isLoadId()
                && table.source() instanceof Source.Model model) {
            List<Table> read = resolver.tablesIn(model.sql().text());
            if (read.size() != 1
                    || read.get(0).write() instanceof Write.View
                    || read.get(0).write() instanceof Write.Script
                    || resolver.readsBeyondProject(model.sql().text())) {
                problems.add(
                        table.place(),
                        "_load_id is a cursor only for a model that reads one table, which Smelter loads: a change"
                                + " in any other would be missed. Join them in a model of their own with"
                                + " write: merge and missing: delete, and read that one here; or use no cursor.");
            }
        }
    }

    private void lookup(Table table, Lookup lookup, Table dimension) {
        Place place = lookup.dimension().place();
        String surrogateKey = dimension.dimension().surrogateKey();
        if (surrogateKey == null) {
            problems.add(
                    place,
                    dimension.name() + " has no key to look up. Add 'surrogate_key' to " + dimension.place() + ".");
            return;
        }
        Set<String> matched = folded(lookup.match().keySet());
        boolean byDateKey = dimension.source() instanceof Source.Calendar && matched.equals(Set.of(surrogateKey));
        if (!matched.equals(folded(dimension.rules().key())) && !byDateKey) {
            problems.add(
                    place,
                    "'match' must name exactly the key of " + dimension.name() + ", "
                            + dimension.rules().key()
                            + ", or a row could match several members. Write it as {dimension's column: this table's}.");
        }
        if (lookup.asOf() != null && !dimension.isVersioned()) {
            problems.add(
                    place,
                    dimension.name()
                            + " keeps no versions to choose from. Give it a column with scd: 2, or remove 'as_of'.");
        }
        if (lookup.corruptWhen() != null && dimension.dimension().members().corrupt() == null) {
            problems.add(
                    place,
                    dimension.name()
                            + " has no member for corrupt values. Give it one under 'members', or remove 'corrupt_when'.");
        }
        if (dimension.equals(table)) {
            checkSelfLookup(table, lookup);
        }
        boolean keysRestart = dimension.isEmptiedEachLoad() && !(dimension.source() instanceof Source.Calendar);
        if (keysRestart && !(table.isEmptiedEachLoad() && graph.unit(dimension).contains(table))) {
            problems.add(
                    place,
                    "The keys of " + dimension.name() + " restart with each load, and would point " + table.name()
                            + " at other members. Give it write: merge, or replace both in one group.");
        }
    }

    /** Checks a lookup of the table itself, whose key is found from the stored rows after they are written. */
    private void checkSelfLookup(Table table, Lookup lookup) {
        Place place = lookup.dimension().place();
        if (lookup.scd() != null) {
            problems.add(
                    place, "A lookup of the table itself follows the columns that it matches on. Put 'scd' on those.");
        }
        table.rules().columns().stream()
                .filter(column -> !column.store())
                .map(ColumnRule::name)
                .filter(column -> Names.contains(lookup.reads(), column) || lookup.corruptWhenReads(column))
                .forEach(column -> problems.add(
                        place,
                        "A table looks itself up by its stored columns. Remove 'store: false' from '" + column + "'."));
    }

    private static Set<String> folded(Collection<String> names) {
        return names.stream().map(Names::fold).collect(Collectors.toSet());
    }
}
