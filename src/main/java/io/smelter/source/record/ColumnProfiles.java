package io.smelter.source.record;

import static io.smelter.sql.Names.fold;

import io.smelter.project.ColumnRule;
import io.smelter.project.Rules;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.SourceNames;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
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

/**
 * The profiles of a load's columns, keyed by source name in any letter case, in the order in which they first appear.
 */
public final class ColumnProfiles {
    private final Table table;
    private final Rules rules;
    private final Workspace workspace;
    private final Map<String, ColumnProfile> byName = new LinkedHashMap<>();
    private @Nullable List<Column> stored;

    public ColumnProfiles(Table table, Workspace workspace) {
        this(table, table.rules(), workspace);
    }

    /** The rules have each {@code from} as the batch calls it. */
    public ColumnProfiles(Table table, Rules rules, Workspace workspace) {
        this.rules = rules;
        this.table = table;
        this.workspace = workspace;
    }

    public ColumnProfile of(String name) {
        return byName.computeIfAbsent(fold(name), folded -> profile(name));
    }

    public List<String> names() {
        return byName.values().stream().map(ColumnProfile::name).toList();
    }

    /** Gives a thread-safe test for {@link ColumnProfile#isParsed}, which does not add the column to the profiles. */
    public Predicate<String> parsedNames() {
        stored();
        return name -> profile(name).isParsed();
    }

    /** Gives the type that the definition or the table has for a column, without adding it to the profiles. */
    public Optional<SqlType> targetType(String name) {
        return Optional.ofNullable(profile(name).targetType());
    }

    /** Says whether every column made from this source column is a number, with no rule that looks at its text. */
    public boolean isOnlyANumber(String name) {
        return of(name).isDeclared()
                && rulesFrom(name)
                        .allMatch(
                                column -> isNumber(column) && !column.cleaning().isAny());
    }

    private Stream<ColumnRule> rulesFrom(String name) {
        return rules.columns().stream().filter(column -> column.from().equalsIgnoreCase(name));
    }

    private static boolean isNumber(ColumnRule column) {
        return column.type() != null && column.type().isNumber();
    }

    /** Records the columns that have no text values, and so no format to remember, and those that have real dates. Call it after the first pass. */
    public void noteTypedColumns() {
        byName.values().stream()
                .filter(profile -> !profile.has(Field.Kind.TEXT))
                .forEach(profile -> workspace.observations().noteTypedAtSource(profile.name()));
        byName.values().stream()
                .filter(profile -> Stream.of(Field.Kind.DATE, Field.Kind.TIME, Field.Kind.TIMESTAMP)
                        .anyMatch(profile::has))
                .forEach(profile -> workspace.observations().noteRealDates(profile.name()));
    }

    int size() {
        return byName.size();
    }

    private ColumnProfile profile(String name) {
        // If several columns are made from one value, a numeric one decides, because a number could be misread.
        Optional<ColumnRule> rule = rulesFrom(name).max(Comparator.comparing(ColumnProfiles::isNumber));
        return new ColumnProfile(
                name,
                rule.map(ColumnRule::type).orElse(null),
                Column.find(
                                stored(),
                                rule.map(ColumnRule::name)
                                        .orElseGet(() -> SourceNames.limit(
                                                        workspace.load().dialect())
                                                .shorten(name)))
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
