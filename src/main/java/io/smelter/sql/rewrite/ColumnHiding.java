package io.smelter.sql.rewrite;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlText.Edit;
import io.smelter.sql.TableName;
import io.smelter.sql.rewrite.QueryBlock.Item;
import io.smelter.sql.rewrite.QueryBlock.Qualifier;
import io.smelter.sql.rewrite.QueryBlock.Reference;
import io.smelter.sql.rewrite.QueryBlock.Selected;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a query so that some columns of its tables are there only where they are named, as if they were hidden.
 *
 * <p>First each use of such a column is traced to the items of the from clauses that have to expose it, and to the stars
 * that have to pass it on from a subquery or a CTE. Then a table that is read whole, as by a star, a natural join or a
 * pivot, becomes a subquery without the columns that it need not expose, and a star leaves out those that are exposed only
 * for the sake of its own select. Other SQL stays as it is, and every line keeps its number.
 */
public final class ColumnHiding {
    /** What is known of the tables, views and functions that a query reads. */
    public interface Tables {
        boolean mayHaveHiddenColumns(@Nullable String database, TableName table);

        /** Lists a table's columns. It is called only where the answer is needed. */
        Optional<List<String>> columns(TableName table);
    }

    private record Exposed(Item item, String column) {}

    private record Passed(QueryBlock block, String column) {}

    private final SqlText sql;
    private final List<String> hidden;
    private final Tables tables;
    private final QueryOutline outline;
    private final Map<TableName, Optional<List<String>>> catalog = new HashMap<>();
    private final Map<Exposed, Boolean> available = new HashMap<>();
    private final Set<Exposed> exposed = new HashSet<>();
    /** The item from which a block's stars pass a column on. */
    private final Map<Passed, Item> passed = new HashMap<>();

    private final Map<Item, String> newAliases = new HashMap<>();
    private final List<Edit> edits = new ArrayList<>();

    private ColumnHiding(SqlText sql, List<String> hidden, Tables tables) {
        this.sql = sql;
        this.hidden = hidden;
        this.tables = tables;
        this.outline = new QueryOutline(sql);
    }

    /** Rewrites the query with these columns hidden, except those that are {@code needed} in its result. */
    public static SqlText apply(SqlText query, List<String> hidden, Collection<String> needed, Tables tables) {
        return new ColumnHiding(query, hidden, tables).rewrite(needed);
    }

    private SqlText rewrite(Collection<String> needed) {
        needed.forEach(column -> outline.result().forEach(block -> pass(block, column)));
        for (QueryBlock block : outline.blocks()) {
            hidden.forEach(column -> exposeWhereNamed(block, column));
        }
        Set<Item> listed =
                outline.blocks().stream().flatMap(ColumnHiding::listed).collect(Collectors.toSet());
        for (QueryBlock block : outline.blocks()) {
            readWhole(block, listed).forEach(item -> wrap(block, item));
        }
        for (QueryBlock block : outline.blocks()) {
            block.references.forEach(reference -> requalify(block, reference));
            block.stars.forEach(star -> narrow(block, star));
            List<String> surplus = surplus(block, block.items);
            if (block.selected.isEmpty() && block.from >= 0 && !surplus.isEmpty()) {
                edits.add(sql.before(block.from, "select * exclude (" + String.join(", ", surplus) + ") "));
            }
        }
        return sql.edited(edits);
    }

    private void exposeWhereNamed(QueryBlock block, String column) {
        for (Reference reference : block.references) {
            // A subquery has no rowid, so a table whose rowid is read has to stay as it is.
            boolean isRead = reference.last().equalsIgnoreCase(column)
                    || reference.last().equalsIgnoreCase("rowid");
            if (!isRead || sql.is(reference.start() - 1, "as")) {
                continue;
            }
            Optional<Qualifier> qualifier = block.qualifier(reference);
            List<Item> items = qualifier.map(found -> List.of(found.item())).orElse(List.of());
            for (QueryBlock each = block; items.isEmpty() && each != null; each = each.outer) {
                items = each.items.stream()
                        .filter(item -> canProvide(item, column))
                        .toList();
            }
            items.forEach(item -> expose(item, column));
        }
    }

    private void expose(Item item, String column) {
        if (exposed.add(new Exposed(item, column))) {
            item.branches().forEach(branch -> pass(branch, column));
        }
    }

    /** Has a block give the column, from the first item that can. */
    private void pass(QueryBlock block, String column) {
        if (!selects(block, column)) {
            listed(block).filter(item -> canProvide(item, column)).findFirst().ifPresent(item -> {
                passed.put(new Passed(block, column), item);
                expose(item, column);
            });
        }
    }

    private static boolean selects(QueryBlock block, String column) {
        return block.selected.stream().anyMatch(entry -> entry.name().equalsIgnoreCase(column));
    }

    /** Lists the items whose columns a block gives without naming them. DuckDB needs no select list for that. */
    private static Stream<Item> listed(QueryBlock block) {
        return block.selected.isEmpty()
                ? block.items.stream()
                : block.stars.stream().flatMap(star -> block.listedBy(star).stream());
    }

    private boolean canProvide(Item item, String column) {
        Exposed key = new Exposed(item, column);
        Boolean known = available.get(key);
        if (known == null) {
            // A lateral subquery may list an item around it, which must not lead back here.
            available.put(key, false);
            known = item.branches().isEmpty()
                    ? isProjectTable(item)
                            && tableColumns(item)
                                    .map(names -> Names.contains(names, column))
                                    .orElse(true)
                    : selects(item.branches().get(0), column)
                            || listed(item.branches().get(0)).anyMatch(inner -> canProvide(inner, column));
            available.put(key, known);
        }
        return known;
    }

    private boolean isProjectTable(Item item) {
        List<String> path = item.path();
        return item.isTable()
                && path.size() <= 3
                && tables.mayHaveHiddenColumns(path.size() == 3 ? path.get(0) : null, TableName.of(path, sql.engine()));
    }

    /** Says whether an item has the column although its own SQL does not name it. */
    private boolean hasImplicitly(Item item, String column) {
        if (item.branches().isEmpty()) {
            return canProvide(item, column);
        }
        Item source = passed.get(new Passed(item.branches().get(0), column));
        return source != null && hasImplicitly(source, column);
    }

    private List<Item> readWhole(QueryBlock block, Set<Item> listed) {
        boolean readsAll = Stream.of("natural", "pivot", "unpivot", "columns").anyMatch(block::names);
        return block.items.stream()
                .filter(item -> readsAll || listed.contains(item) || block.names(item.name()))
                .toList();
    }

    private void wrap(QueryBlock block, Item item) {
        // DuckDB can pick columns by a condition, which spares a look at the catalog.
        boolean isDuckDb = sql.engine() == Engine.DUCKDB;
        List<String> unwanted = hidden.stream()
                .filter(column -> !exposed.contains(new Exposed(item, column)))
                .filter(column -> (isDuckDb && isProjectTable(item)) || hasImplicitly(item, column))
                .toList();
        if (unwanted.isEmpty()) {
            return;
        }
        Optional<String> list = isDuckDb
                ? Optional.of(unwanted.stream()
                        .map(column -> "'" + column + "'")
                        .collect(joining(", ", "columns(lambda _sm_name: lower(_sm_name) not in (", "))")))
                : columns(item).map(names -> Names.quoteAll(without(names, unwanted)));
        list.ifPresent(columns -> {
            boolean sharesName = block.items.stream()
                    .anyMatch(other -> !other.equals(item) && other.name().equalsIgnoreCase(item.name()));
            String name = item.alias() == null && sharesName ? String.join(".", item.path()) : item.name();
            if (item.alias() == null) {
                newAliases.put(item, quote(name));
            }
            edits.add(sql.before(item.start(), "(select " + columns + " from "));
            edits.add(sql.after(item.end() - 1, name.isEmpty() ? ")" : ") " + quote(name)));
        });
    }

    private void requalify(QueryBlock block, Reference reference) {
        block.qualifier(reference)
                .filter(qualifier -> newAliases.containsKey(qualifier.item()))
                .ifPresent(qualifier -> edits.add(sql.replacing(
                        reference.start(), reference.after(qualifier.parts()), qualifierOf(qualifier.item()))));
    }

    private String qualifierOf(Item item) {
        return newAliases.getOrDefault(
                item,
                item.alias() != null
                        ? quote(item.alias())
                        : item.path().stream().map(Names::quote).collect(joining(".")));
    }

    /** Says whether a star of the block would list a column that the item exposes for another purpose. */
    private boolean isSurplus(QueryBlock block, Item item, String column) {
        return exposed.contains(new Exposed(item, column))
                && hasImplicitly(item, column)
                && !item.equals(passed.get(new Passed(block, column)));
    }

    /** Lists the columns that a star must leave out, in the form that DuckDB's {@code exclude} takes. */
    private List<String> surplus(QueryBlock block, List<Item> items) {
        List<String> surplus = new ArrayList<>();
        for (String column : hidden) {
            boolean keepsOne = items.stream().anyMatch(item -> item.equals(passed.get(new Passed(block, column))));
            items.stream()
                    .filter(item -> isSurplus(block, item, column))
                    .map(item -> keepsOne ? qualifierOf(item) + "." + column : column)
                    .distinct()
                    .forEach(surplus::add);
        }
        return surplus;
    }

    private void narrow(QueryBlock block, Reference star) {
        List<Item> items = block.listedBy(star);
        List<String> surplus = surplus(block, items);
        if (sql.engine() != Engine.DUCKDB && !surplus.isEmpty()) {
            String list = items.stream().map(item -> expandedStar(block, item)).collect(joining(", "));
            edits.add(sql.replacing(star.start(), star.end(), list));
            return;
        }
        requalify(block, star);
        int at = star.end();
        int end = at;
        while (sql.is(end, "exclude", "replace", "rename")) {
            end = sql.is(end + 1, "(") ? sql.closing(end + 1) + 1 : end + (sql.is(end + 2, ".") ? 4 : 2);
        }
        // A column that the star's own modifiers name is left to them.
        SqlText modifiers = sql.slice(at, Math.min(end, sql.tokens().size()));
        surplus.removeIf(name -> modifiers.names(name.substring(name.lastIndexOf('.') + 1)));
        String list = String.join(", ", surplus);
        if (surplus.isEmpty()) {
            return;
        } else if (!sql.is(at, "exclude") || end > sql.tokens().size()) {
            edits.add(sql.after(at - 1, " exclude (" + list + ")"));
        } else if (sql.is(at + 1, "(")) {
            edits.add(sql.after(at + 1, list + ", "));
        } else {
            edits.add(sql.after(at, " (" + list + ","));
            edits.add(sql.after(at + (sql.is(at + 2, ".") ? 3 : 1), ")"));
        }
    }

    private String expandedStar(QueryBlock block, Item item) {
        String prefix = qualifierOf(item) + ".";
        return hidden.stream().noneMatch(column -> isSurplus(block, item, column))
                ? prefix + "*"
                : listedColumns(block, item)
                        .map(names ->
                                names.stream().map(name -> prefix + quote(name)).collect(joining(", ")))
                        .orElse(prefix + "*");
    }

    /** Gives the columns of an item that the block's star is to list. */
    private Optional<List<String>> listedColumns(QueryBlock block, Item item) {
        List<String> unwanted = hidden.stream()
                .filter(column -> hasImplicitly(item, column) && !item.equals(passed.get(new Passed(block, column))))
                .toList();
        return columns(item).map(names -> without(names, unwanted));
    }

    /** Lists an item's columns. It is used for T-SQL only, in which every column of a subquery has a name. */
    private Optional<List<String>> columns(Item item) {
        if (item.branches().isEmpty()) {
            return tableColumns(item);
        }
        QueryBlock block = item.branches().get(0);
        List<String> names = new ArrayList<>();
        for (Selected entry : block.selected) {
            Optional<Reference> star = block.stars.stream()
                    .filter(each -> each.start() == entry.start())
                    .findFirst();
            if (star.isEmpty()) {
                names.add(entry.name());
            }
            for (Item inner : star.map(block::listedBy).orElse(List.of())) {
                // An item of a block further out may be this one.
                names.addAll(
                        block.items.contains(inner)
                                ? listedColumns(block, inner).orElse(List.of(""))
                                : List.of(""));
            }
        }
        return names.isEmpty() || names.contains("") || block.names("pivot") || block.names("unpivot")
                ? Optional.empty()
                : Optional.of(names);
    }

    private Optional<List<String>> tableColumns(Item item) {
        return isProjectTable(item)
                ? catalog.computeIfAbsent(TableName.of(item.path(), sql.engine()), tables::columns)
                : Optional.empty();
    }

    private static List<String> without(List<String> names, List<String> unwanted) {
        return names.stream().filter(name -> !Names.contains(unwanted, name)).toList();
    }
}
