package io.smelter.sql.analysis;

import static io.smelter.sql.Names.fold;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the names in one select stand for. A name that it lacks is looked for in the select around it. */
final class NameScope {
    /** An entry of the from clause. Only a table without an alias has a schema. */
    record Entry(@Nullable String schema, String name, RowSet rows) {
        boolean isCalled(List<String> qualifier) {
            int last = qualifier.size() - 1;
            return name.equalsIgnoreCase(qualifier.get(last))
                    && (last == 0 || qualifier.get(last - 1).equalsIgnoreCase(schema));
        }
    }

    private final @Nullable NameScope outer;
    private final List<Entry> entries = new ArrayList<>();
    private final Set<String> joinColumns = new HashSet<>();
    private final Map<String, Derivation> aliases = new HashMap<>();
    private final Map<String, Derivation> arguments = new HashMap<>();
    private final Map<String, Supplier<RowSet>> commonTables = new HashMap<>();

    NameScope(@Nullable NameScope outer) {
        this.outer = outer;
    }

    List<Entry> entries() {
        return entries;
    }

    boolean readsTables() {
        return entries.stream().anyMatch(entry -> entry.rows().readsTables());
    }

    /** Notes a column of {@code using} or of a natural join, which several entries have and the result has once. */
    void joinOn(String column) {
        joinColumns.add(fold(column));
    }

    boolean isJoinedOn(String column) {
        return joinColumns.contains(fold(column));
    }

    void defineAlias(String name, Derivation value) {
        aliases.putIfAbsent(fold(name), value);
    }

    /** Binds a routine's parameter. T-SQL's have their {@code @}. */
    void defineArgument(String name, Derivation value) {
        arguments.put(fold(name), value);
    }

    void defineCommonTable(String name, Supplier<RowSet> rows) {
        commonTables.put(fold(name), rows);
    }

    Optional<Derivation> argument(String name) {
        return Optional.ofNullable(arguments.get(fold(name)))
                .or(() -> outer == null ? Optional.empty() : outer.argument(name));
    }

    Optional<RowSet> commonTable(String name) {
        return Optional.ofNullable(commonTables.get(fold(name)))
                .map(Supplier::get)
                .or(() -> outer == null ? Optional.empty() : outer.commonTable(name));
    }

    Optional<Entry> entry(List<String> qualifier) {
        return entries.stream()
                .filter(entry -> entry.isCalled(qualifier))
                .findFirst()
                .or(() -> outer == null ? Optional.empty() : outer.entry(qualifier));
    }

    /**
     * Resolves an unqualified name: a column, else an alias of the select list, else a name further out, else a whole
     * row.
     */
    Optional<Derivation> column(String name) {
        List<Derivation> candidates = new ArrayList<>();
        if (!collect(name, candidates)) {
            entry(List.of(name)).ifPresent(entry -> candidates.add(entry.rows().wholeRow()));
        }
        return candidates.isEmpty() ? Optional.empty() : Optional.of(Derivation.oneOf(candidates));
    }

    /** Adds all that the name may stand for, and says whether the last of them is certain to exist. */
    private boolean collect(String name, List<Derivation> candidates) {
        List<Derivation> certain = new ArrayList<>();
        List<Derivation> possible = new ArrayList<>();
        for (Entry entry : entries) {
            entry.rows()
                    .certain(name)
                    .ifPresentOrElse(
                            certain::add, () -> entry.rows().possible(name).ifPresent(possible::add));
        }
        if (isJoinedOn(name)) {
            certain.addAll(possible);
        }
        if (!certain.isEmpty()) {
            candidates.add(Derivation.anyOf(certain));
            return true;
        }
        candidates.addAll(possible);
        Derivation alias = aliases.get(fold(name));
        if (alias != null) {
            candidates.add(alias);
            return true;
        }
        return outer != null && outer.collect(name, candidates);
    }
}
