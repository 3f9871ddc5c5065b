package io.smelter.sql.rewrite;

import io.smelter.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One select without its subqueries, or one statement that changes rows. Positions are indexes of tokens. */
final class QueryBlock {
    /**
     * An entry of a from clause, or the table that a statement changes.
     *
     * @param nameEnd the position after its name, arguments or subquery, where an alias would stand
     * @param end the position after its alias and hints
     * @param path the parts of its name; none for a subquery
     * @param branches of a subquery or a CTE, the selects that give its rows
     */
    record Item(
            int start,
            int nameEnd,
            int end,
            List<String> path,
            @Nullable String alias,
            List<QueryBlock> branches) {

        /** Gives the name that qualifies its columns. */
        String name() {
            return alias != null ? alias : path.isEmpty() ? "" : path.get(path.size() - 1);
        }

        boolean isTable() {
            return !path.isEmpty() && branches.isEmpty();
        }

        boolean isCalled(List<String> qualifier) {
            return qualifier.size() == 1
                    ? name().equalsIgnoreCase(qualifier.get(0))
                    : alias == null && path.size() > 1 && isNamed(qualifier, lastTwo(path));
        }

        /** Says whether the qualifier is that table's name, with or without its schema. */
        static boolean isNamed(List<String> qualifier, TableName table) {
            return qualifier.size() == 1
                    ? table.table().equalsIgnoreCase(qualifier.get(0))
                    : table.equals(lastTwo(qualifier));
        }

        private static TableName lastTwo(List<String> parts) {
            return new TableName(parts.get(parts.size() - 2), parts.get(parts.size() - 1));
        }
    }

    /** A name outside the from clause's items, with its dots. The last part may be a star. */
    record Reference(int start, List<String> path) {
        String last() {
            return path.get(path.size() - 1);
        }

        /** Gives the position after its first parts. */
        int after(int parts) {
            return start + 2 * parts - 1;
        }

        int end() {
            return after(path.size());
        }
    }

    /** The item that a reference's first parts name, and how many parts those are. */
    record Qualifier(Item item, int parts) {}

    /** An entry of the select list. Its name is empty for a star, and where it has none. */
    record Selected(int start, int end, String name) {}

    final @Nullable QueryBlock outer;
    final List<Item> items = new ArrayList<>();
    final List<Reference> references = new ArrayList<>();
    final List<Reference> stars = new ArrayList<>();
    final List<Selected> selected = new ArrayList<>();
    boolean changesRows;
    /** The position of its {@code from}, or -1. */
    int from = -1;

    QueryBlock(@Nullable QueryBlock outer) {
        this.outer = outer;
    }

    /** Finds the nearest item that fits, here or in the blocks around. */
    Optional<Item> find(Predicate<Item> fits) {
        return items.stream().filter(fits).findFirst().or(() -> outer == null ? Optional.empty() : outer.find(fits));
    }

    Optional<Qualifier> qualifier(Reference reference) {
        return qualifier(reference, Item::isCalled);
    }

    Optional<Qualifier> qualifier(Reference reference, BiPredicate<Item, List<String>> isCalled) {
        for (int parts = reference.path().size() - 1; parts > 0; parts--) {
            List<String> qualifier = reference.path().subList(0, parts);
            Optional<Item> item = find(each -> isCalled.test(each, qualifier));
            if (item.isPresent()) {
                return Optional.of(new Qualifier(item.get(), parts));
            }
        }
        return Optional.empty();
    }

    /** Gives the items whose columns a star lists. */
    List<Item> listedBy(Reference star) {
        return star.path().size() == 1
                ? items
                : qualifier(star).map(Qualifier::item).stream().toList();
    }

    boolean names(String word) {
        return references.stream().anyMatch(reference -> reference.last().equalsIgnoreCase(word));
    }
}
