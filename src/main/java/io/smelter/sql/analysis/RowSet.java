package io.smelter.sql.analysis;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a table or of a query's result.
 *
 * @param columns those whose names are known, in their order
 * @param hidden columns that can be named but have no position, by their names in lower case
 * @param others what a column of any other name would be; absent if there are no others
 * @param readsTables false for rows that the SQL makes up itself, such as a list of values
 */
public record RowSet(
        List<Output> columns,
        Map<String, Derivation> hidden,
        @Nullable Function<String, Derivation> others,
        boolean readsTables) {
    /** Rows of which nothing is known. */
    public static final RowSet UNKNOWN = open(Derivation.UNKNOWN, true);

    /** A column. One that the SQL gives no name has an empty one. */
    public record Output(String name, Derivation value) {}

    static RowSet open(Derivation everyColumn, boolean readsTables) {
        return new RowSet(List.of(), Map.of(), name -> everyColumn, readsTables);
    }

    static RowSet of(Definitions.Stored table) {
        TableName name = table.name();
        Function<String, Derivation> copy = column -> Derivation.copyOf(new SourceColumn(name, column));
        Map<String, Derivation> hidden = new HashMap<>();
        table.hidden().forEach(column -> hidden.put(fold(column), copy.apply(column)));
        List<Output> columns = table.columns().orElse(List.of()).stream()
                .filter(column -> !hidden.containsKey(fold(column)))
                .map(column -> new Output(column, copy.apply(column)))
                .toList();
        return new RowSet(columns, hidden, table.columns().isPresent() ? null : copy, true);
    }

    /** Gives the column of this name, as far as it is known. */
    public Derivation column(String name) {
        return certain(name).or(() -> possible(name)).orElse(Derivation.UNKNOWN);
    }

    /** Adds columns, each of which is an existing one under another name. */
    public RowSet withRenamed(Map<String, String> oldNameByNew) {
        Stream<Output> renamed =
                oldNameByNew.entrySet().stream().map(pair -> new Output(pair.getKey(), column(pair.getValue())));
        return new RowSet(Stream.concat(renamed, columns.stream()).toList(), hidden, others, readsTables);
    }

    Optional<Derivation> certain(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .map(Output::value)
                .findFirst()
                .or(() -> Optional.ofNullable(hidden.get(fold(name))));
    }

    Optional<Derivation> possible(String name) {
        return Optional.ofNullable(others).map(column -> column.apply(name));
    }

    /** Derives a value that is computed from every column. */
    Derivation wholeRow() {
        return Derivation.from(
                Stream.concat(columns.stream().map(Output::value), possible("*").map(Derivation::inexact).stream())
                        .toList());
    }

    /** Renames the first columns, as {@code t(a, b)} does. */
    RowSet named(List<String> names) {
        if (names.isEmpty()) {
            return this;
        }
        Derivation any = wholeRow().inexact();
        List<Output> renamed = new ArrayList<>();
        for (int i = 0; i < Math.max(names.size(), columns.size()); i++) {
            renamed.add(new Output(
                    i < names.size() ? names.get(i) : columns.get(i).name(),
                    others == null && i < columns.size() ? columns.get(i).value() : any));
        }
        return new RowSet(renamed, hidden, others == null ? null : name -> any, readsTables);
    }

    /** Combines the rows of all the branches, whose columns match by position and go by the first one's names. */
    static RowSet combined(List<RowSet> branches) {
        RowSet first = branches.get(0);
        boolean readsTables = branches.stream().anyMatch(RowSet::readsTables);
        Map<String, Derivation> hidden = new HashMap<>();
        for (String name : first.hidden.keySet()) {
            hidden.put(name, across(branches, branch -> branch.hidden.getOrDefault(name, Derivation.UNKNOWN)));
        }
        if (branches.stream()
                .anyMatch(branch -> branch.others != null || branch.columns.size() != first.columns.size())) {
            Derivation any = across(branches, RowSet::wholeRow).inexact();
            return new RowSet(List.of(), hidden, name -> any, readsTables);
        }
        List<Output> columns = new ArrayList<>();
        for (Output column : first.columns) {
            int position = columns.size();
            columns.add(new Output(
                    column.name(),
                    across(branches, branch -> branch.columns.get(position).value())));
        }
        return new RowSet(columns, hidden, null, readsTables);
    }

    private static Derivation across(Collection<RowSet> branches, Function<RowSet, Derivation> column) {
        return Derivation.anyOf(branches.stream().map(column).toList());
    }
}
