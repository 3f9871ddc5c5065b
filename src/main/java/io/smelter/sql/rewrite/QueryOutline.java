package io.smelter.sql.rewrite;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import io.smelter.sql.rewrite.QueryBlock.Item;
import io.smelter.sql.rewrite.QueryBlock.Reference;
import io.smelter.sql.rewrite.QueryBlock.Selected;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Divides SQL into its selects, and finds the tables, stars and names of each. Unlike the parser it never fails, since SQL
 * has to be rewritten whatever its syntax; it proves nothing, and passes over what it does not know.
 */
final class QueryOutline {
    private static final String[] QUERY_STARTS = {"select", "with", "from", "values", "pivot", "unpivot"};
    private static final String[] SET_OPERATORS = {"union", "except", "intersect"};
    private static final String[] CLAUSES = {
        "where", "group", "having", "window", "qualify", "order", "limit", "into", "set", "option"
    };

    private final SqlText sql;
    private final List<Token> tokens;
    private final List<QueryBlock> blocks = new ArrayList<>();
    private final List<QueryBlock> result;

    QueryOutline(SqlText sql) {
        this.sql = sql;
        this.tokens = sql.tokens();
        this.result = new Level(null, Map.of(), 0).scan(0, tokens.size());
    }

    List<QueryBlock> blocks() {
        return blocks;
    }

    /** Lists the selects that produce the query's own rows. */
    List<QueryBlock> result() {
        return result;
    }

    /** The scan of a query between one pair of parentheses, or of the whole text. */
    private final class Level {
        private final @Nullable QueryBlock outer;
        private final Map<String, List<QueryBlock>> commonTables;
        private final int depth;
        private final List<QueryBlock> branches = new ArrayList<>();
        /** The depths at which a comma or a join leads to a table. */
        private final BitSet inFrom = new BitSet();

        private QueryBlock block;
        private boolean expectsTable;
        private boolean hasBegun;
        private int selectedFrom = -1;
        private int brackets;

        Level(@Nullable QueryBlock outer, Map<String, List<QueryBlock>> commonTables, int depth) {
            this.outer = outer;
            this.commonTables = new HashMap<>(commonTables);
            this.depth = depth;
            this.block = new QueryBlock(outer);
        }

        List<QueryBlock> scan(int start, int end) {
            int at = start;
            while (at < end) {
                at = step(at);
            }
            endBlock(Math.min(end, tokens.size()));
            return branches;
        }

        private void endBlock(int at) {
            endSelected(at);
            if (hasBegun) {
                blocks.add(block);
                branches.add(block);
                block = new QueryBlock(outer);
            }
            hasBegun = false;
            expectsTable = false;
            inFrom.clear();
        }

        /** Takes what starts at this token, and gives the position after it. */
        private int step(int at) {
            Token token = tokens.get(at);
            int level = Math.max(token.depth(), 0);
            if (token.is("(") && startsQuery(at + 1)) {
                return subquery(at);
            } else if (expectsTable && token.is("(")) {
                inFrom.set(level + 1);
            } else if (expectsTable && token.is("lateral")) {
                return at + 1;
            } else if (expectsTable && token.isName() && !SqlText.endsTableReference(token)) {
                return table(at);
            } else if (token.is(")")) {
                inFrom.clear(level + 1);
            } else if (token.isAny("[", "{", "]", "}")) {
                brackets += token.isAny("[", "{") ? 1 : -1;
            } else if (inFrom.get(level) && brackets == 0 && token.isAny(",", "join", "apply")) {
                expectsTable = true;
            } else {
                expectsTable = false;
                boolean isAlias = sql.is(at - 1, "as") && !token.is("select");
                if (token.depth() == depth && brackets == 0 && !isAlias) {
                    clause(at);
                }
                return token.isName() || token.is("*") ? reference(at) : at + 1;
            }
            return at + 1;
        }

        private void clause(int at) {
            Token token = tokens.get(at);
            if (token.is(";") || token.isAny(SET_OPERATORS)) {
                endBlock(at);
            } else if (token.is("select")) {
                if (block.changesRows || !block.selected.isEmpty() || selectedFrom >= 0) {
                    endBlock(at);
                }
                hasBegun = true;
                inFrom.clear();
                selectedFrom = afterQuantifiers(at + 1);
            } else if (token.isAny("insert", "update", "delete", "merge")
                    && !sql.is(at - 1, "then", "do", "for", "on")
                    && !sql.is(at + 1, "join", "(")) {
                endBlock(at);
                hasBegun = true;
                block.changesRows = true;
                expectsTable = true;
            } else if ((token.isAny("pivot", "unpivot") && !hasBegun)
                    || (token.isAny("into", "using") && block.changesRows)) {
                hasBegun = true;
                expectsTable = true;
            } else if (token.is(",") && selectedFrom >= 0) {
                endSelected(at);
                selectedFrom = at + 1;
            } else if (token.is("from") && !sql.is(at - 1, "distinct")) {
                endSelected(at);
                hasBegun = true;
                block.from = at;
                inFrom.set(depth);
                expectsTable = true;
            } else if (token.isAny(CLAUSES) && !sql.is(at - 1, "within")) {
                endSelected(at);
                inFrom.clear();
            }
        }

        private void endSelected(int end) {
            if (selectedFrom >= 0 && selectedFrom < end) {
                boolean isAssigned = sql.engine() == Engine.SQLSERVER
                        ? sql.is(selectedFrom + 1, "=")
                        : sql.is(selectedFrom + 1, ":") && !sql.is(selectedFrom + 2, ":");
                Token name = tokens.get(isAssigned ? selectedFrom : end - 1);
                block.selected.add(new Selected(selectedFrom, end, name.isName() ? name.text() : ""));
            }
            selectedFrom = -1;
        }

        private int subquery(int open) {
            int close = sql.closing(open);
            List<QueryBlock> inner =
                    new Level(block, commonTables, tokens.get(open).depth() + 1).scan(open + 1, close);
            if (expectsTable) {
                return item(open, close + 1, List.of(), inner);
            } else if (!hasBegun && sql.is(open - 1, "as", "materialized")) {
                commonTableName(open).ifPresent(name -> commonTables.put(name, inner));
            } else if (!hasBegun) {
                branches.addAll(inner);
            }
            return close + 1;
        }

        private int table(int start) {
            // DuckDB also takes the alias first, as in "o: bronze.orders".
            if (sql.is(start + 1, ":")) {
                int end = start + 2 < tokens.size() ? step(start + 2) : start + 2;
                if (!block.items.isEmpty()
                        && block.items.get(block.items.size() - 1).start() == start + 2) {
                    Item item = block.items.remove(block.items.size() - 1);
                    block.items.add(new Item(
                            start,
                            item.nameEnd(),
                            item.end(),
                            item.path(),
                            tokens.get(start).text(),
                            item.branches()));
                }
                return end;
            }
            List<String> path = path(start);
            int end = start + 2 * path.size() - 1;
            if (sql.is(end, "(") && !sql.is(start - 1, "into", "insert")) {
                int close = sql.closing(end);
                // Its arguments may name the columns of other items.
                expectsTable = false;
                for (int at = end + 1; at < close; ) {
                    at = step(at);
                }
                return item(start, close + 1, path, List.of());
            }
            return item(
                    start,
                    end,
                    path,
                    path.size() == 1 ? commonTables.getOrDefault(fold(path.get(0)), List.of()) : List.of());
        }

        private int item(int start, int nameEnd, List<String> path, List<QueryBlock> inner) {
            int at = nameEnd;
            if (sql.is(at, "with") && sql.is(at + 1, "ordinality")) {
                at += 2;
            }
            String alias = null;
            at += sql.is(at, "as") ? 1 : 0;
            if (at < tokens.size() && tokens.get(at).isName() && !SqlText.endsTableReference(tokens.get(at))) {
                alias = tokens.get(at).text();
                at = afterParentheses(at + 1);
            }
            // T-SQL allows a sample and hints on a table only, so they stay with it if it becomes a subquery.
            if (sql.engine() == Engine.SQLSERVER && sql.is(at, "tablesample")) {
                at = afterParentheses(at + (sql.is(at + 1, "system") ? 2 : 1));
                at = sql.is(at, "repeatable") ? afterParentheses(at + 1) : at;
            }
            at = sql.is(at, "with") && sql.is(at + 1, "(") ? afterParentheses(at + 1) : at;
            at = Math.min(at, tokens.size());
            block.items.add(new Item(start, Math.min(nameEnd, at), at, path, alias, inner));
            expectsTable = false;
            return at;
        }

        private int reference(int start) {
            Reference reference = new Reference(start, path(start));
            if (!sql.is(reference.end() - 1, "*")) {
                block.references.add(reference);
            } else if (reference.path().size() > 1 || isStar(start)) {
                block.stars.add(reference);
            }
            return reference.end();
        }

        /** Says whether this lone asterisk stands for columns, and is neither a product's nor that of {@code count(*)}. */
        private boolean isStar(int at) {
            return (at == selectedFrom && !sql.is(at + 1, "columns"))
                    || (sql.is(at - 1, "(") && sql.is(at - 2, "columns"));
        }
    }

    /** Says whether a query starts here. A second parenthesis may also open a join or a sum that starts with a subquery. */
    private boolean startsQuery(int at) {
        int first = at;
        while (sql.is(first, "(")) {
            first++;
        }
        if (!sql.is(first, QUERY_STARTS)) {
            return false;
        }
        int after = first == at ? at : sql.closing(at) + 1;
        return first == at || sql.is(after, SET_OPERATORS) || sql.is(after, ")", "order", "limit");
    }

    /** Gives the position after {@code distinct}, {@code top} and the like, where a select list starts. */
    private int afterQuantifiers(int start) {
        int at = start + (sql.is(start, "distinct", "all") ? 1 : 0);
        if (sql.is(at, "on")) {
            return afterParentheses(at + 1);
        } else if (sql.engine() == Engine.SQLSERVER && sql.is(at, "top")) {
            at = sql.is(at + 1, "(") ? afterParentheses(at + 1) : at + 2;
            at += sql.is(at, "percent") ? 1 : 0;
            at += sql.is(at, "with") ? 2 : 0;
        }
        return at;
    }

    /**
     * Gives the name of the CTE whose query opens here. One that lists its columns has other names for them, and counts
     * as a table.
     */
    private Optional<String> commonTableName(int open) {
        int at = open - 1;
        while (sql.is(at, "as", "not", "materialized")) {
            at--;
        }
        return at >= 0 && tokens.get(at).isName()
                ? Optional.of(fold(tokens.get(at).text()))
                : Optional.empty();
    }

    private int afterParentheses(int at) {
        return sql.is(at, "(") ? sql.closing(at) + 1 : at;
    }

    private List<String> path(int start) {
        List<String> path = new ArrayList<>(List.of(tokens.get(start).text()));
        for (int at = start + 2; sql.is(at - 1, ".") && !sql.is(at - 2, "*") && at < tokens.size(); at += 2) {
            if (!tokens.get(at).isName() && !sql.is(at, "*")) {
                break;
            }
            path.add(tokens.get(at).text());
        }
        return path;
    }
}
