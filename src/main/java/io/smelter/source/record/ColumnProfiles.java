package io.smelter.source.record;

import static io.smelter.sql.Names.fold;

import io.smelter.project.ColumnRule;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.StoredTable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The profiles of a load's columns, by the source's name in any letter case, in the order in which they were met. */
public final class ColumnProfiles {
    private final Table table;
    private final Workspace workspace;
    private final Map<String, ColumnProfile> byName = new LinkedHashMap<>();
    private @Nullable List<Column> stored;

    public ColumnProfiles(Table table, Workspace workspace) {
        this.table = table;
        this.workspace = workspace;
    }

    public ColumnProfile of(String name) {
        return byName.computeIfAbsent(fold(name), folded -> profile(name));
    }

    public List<String> names() {
        return byName.values().stream().map(ColumnProfile::name).toList();
    }

    /** Tells what {@link ColumnProfile#isParsed} would, on any thread, and without meeting the column. */
    public Predicate<String> parsedNames() {
        stored();
        return name -> profile(name).isParsed();
    }

    /** Whether every column that takes this value reads it as a number, with no rule that sees its text. */
    public boolean isOnlyANumber(String name) {
        return of(name).isDeclared()
                && takers(name)
                        .allMatch(
                                column -> isNumber(column) && !column.cleaning().isAny());
    }

    private Stream<ColumnRule> takers(String name) {
        return table.rules().columns().stream().filter(column -> column.from().equalsIgnoreCase(name));
    }

    private static boolean isNumber(ColumnRule column) {
        return column.type() != null && column.type().isNumber();
    }

    /** Tells the typing which columns have no text of their own, once all values have been noted. */
    public void noteTypedColumns() {
        byName.values().stream()
                .filter(profile -> !profile.has(Field.Kind.TEXT))
                .forEach(profile -> workspace.observations().noteTypedAtSource(profile.name()));
    }

    int size() {
        return byName.size();
    }

    private ColumnProfile profile(String name) {
        // Where several columns take one value, the number's needs come first: it is the one that could be misread.
        Optional<ColumnRule> rule = takers(name).max(Comparator.comparing(ColumnProfiles::isNumber));
        return new ColumnProfile(
                name,
                rule.map(ColumnRule::type).orElse(null),
                Column.find(stored(), rule.map(ColumnRule::name).orElse(name))
                        .map(Column::type)
                        .orElse(null),
                rule.map(column -> column.typeOptions().decimalMark())
                        .filter(","::equals)
                        .isPresent());
    }

    private List<Column> stored() {
        if (stored == null) {
            stored = table.write() instanceof Write.Recreate
                    ? List.of()
                    : workspace
                            .load()
                            .catalog()
                            .table(table.target())
                            .map(StoredTable::columns)
                            .orElse(List.of());
        }
        return stored;
    }
}
