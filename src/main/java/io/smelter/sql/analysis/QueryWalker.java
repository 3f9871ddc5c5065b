package io.smelter.sql.analysis;

import static io.smelter.sql.Names.fold;
import static io.smelter.sql.analysis.SyntaxTrees.unquoted;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.analysis.RowSet.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Alias;
import net.sf.jsqlparser.expression.AllValue;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.GroupByElement;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperation;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.TableFunction;
import net.sf.jsqlparser.statement.select.UnionOp;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.select.WithItem;
import org.jspecify.annotations.Nullable;

/** The part of {@link SqlAnalyzer} that follows a query's clauses. */
final class QueryWalker {
    private static final Set<String> SELECT_FIELDS = Set.of("""
            alias distinct expressions fetch fromItem groupBy having joins limit offset operations option
            orderByElements prefix qualify select selectItems selects top where windowDefinitions
            withItemsList""".split("\\s+"));
    private static final Set<String> WITH_FIELDS =
            Set.of("statement", "alias", "withItemList", "recursive", "materialized", "usingNot");
    private static final Set<String> JOIN_FIELDS = Set.of("""
            apply cross fromItem full inner joinHint left natural onExpressions outer right simple
            usingColumns""".split("\\s+"));
    private static final Set<String> FROM_FIELDS =
            Set.of("alias", "partItems", "partDelimiters", "sqlServerHints", "fromItem", "joins", "function", "prefix");

    private final SqlAnalyzer analyzer;

    QueryWalker(SqlAnalyzer analyzer) {
        this.analyzer = analyzer;
    }

    private Findings findings() {
        return analyzer.findings();
    }

    private Derivation value(@Nullable Object node, NameScope scope) {
        return analyzer.expressions().value(node, scope);
    }

    private static <T> List<T> listed(@Nullable List<T> nodes) {
        return nodes == null ? List.of() : nodes;
    }

    RowSet select(Select select, NameScope outer) {
        if (!analyzer.understands(select, SELECT_FIELDS)) {
            return RowSet.UNKNOWN;
        }
        NameScope scope = new NameScope(withCommonTables(listed(select.getWithItemsList()), outer));
        RowSet rows;
        if (select instanceof PlainSelect plain) {
            rows = plain(plain, scope);
        } else {
            rows = compound(select, scope);
            scope.entries().add(new NameScope.Entry(null, "", rows));
        }
        Derivation order = positional(
                listed(select.getOrderByElements()).stream()
                        .map(OrderByElement::getExpression)
                        .toList(),
                rows,
                scope);
        List<?> limits = Stream.of(
                        select.getLimit(),
                        select.getOffset(),
                        select.getFetch(),
                        select instanceof PlainSelect plain ? plain.getTop() : null)
                .filter(Objects::nonNull)
                .toList();
        if (!limits.isEmpty() || isDistinctOn(select)) {
            findings().addRowFilter(Derivation.from(List.of(order, value(limits, scope))));
            findings().markRowsCombined("keeps only the first rows");
            findings().markDependsOnOrder("keeps only the first rows");
        }
        return rows;
    }

    private static boolean isDistinctOn(Select select) {
        return select instanceof PlainSelect plain
                && plain.getDistinct() != null
                && plain.getDistinct().getOnSelectItems() != null;
    }

    private NameScope withCommonTables(List<WithItem<?>> items, NameScope outer) {
        NameScope scope = new NameScope(outer);
        boolean mayRecur =
                analyzer.engine() == Engine.SQLSERVER || items.stream().anyMatch(WithItem::isRecursive);
        for (WithItem<?> item : items) {
            if (!analyzer.understands(item, WITH_FIELDS) || !(item.getParenthesedStatement() instanceof Select body)) {
                analyzer.markUnknownSyntax("with");
                continue;
            }
            String name = unquoted(item.getAliasName());
            List<String> selfReferences = new ArrayList<>();
            if (mayRecur) {
                scope.defineCommonTable(name, () -> {
                    selfReferences.add(name);
                    return RowSet.UNKNOWN;
                });
            }
            RowSet rows = select(body, scope)
                    .named(listed(item.getWithItemList()).stream()
                            .map(column -> unquoted(column.toString()))
                            .toList());
            if (selfReferences.isEmpty()) {
                scope.defineCommonTable(name, () -> rows);
            } else {
                // Any column may feed any other in the next round, and decide when the rounds end.
                findings().markRowsCombined("is recursive");
                findings().addRowFilter(rows.wholeRow());
                scope.defineCommonTable(name, () -> RowSet.open(rows.wholeRow().inexact(), true));
            }
        }
        return scope;
    }

    private RowSet plain(PlainSelect select, NameScope scope) {
        from(select.getFromItem(), listed(select.getJoins()), scope);
        listed(select.getWindowDefinitions())
                .forEach(window -> scope.defineArgument(windowKey(window.getWindowName()), value(window, scope)));
        RowSet rows = new SelectList(analyzer, scope).of(select.getSelectItems());
        findings()
                .addRowFilter(value(Arrays.asList(select.getWhere(), select.getHaving(), select.getQualify()), scope));
        GroupByElement groupBy = select.getGroupBy();
        if (groupBy != null && analyzer.understands(groupBy, Set.of("groupByExpressions", "groupBySortDirections"))) {
            findings().markGrouped();
            findings().addRowFilter(positional(groupBy.getGroupByExpressionList(), rows, scope));
        }
        if (select.getHaving() != null) {
            findings().markGrouped();
        }
        if (select.getDistinct() != null) {
            findings().markGrouped();
            findings()
                    .addRowFilter(
                            isDistinctOn(select)
                                    ? positional(
                                            select.getDistinct().getOnSelectItems().stream()
                                                    .map(item -> item.getExpression())
                                                    .toList(),
                                            rows,
                                            scope)
                                    : distinctValues(rows));
        }
        return rows;
    }

    /** Derives what {@code distinct} compares, which includes the hidden columns that are named. */
    private static Derivation distinctValues(RowSet rows) {
        return Derivation.from(Stream.concat(Stream.of(rows.wholeRow()), rows.hidden().values().stream())
                .toList());
    }

    /** Gives the name under which a scope keeps a named window. No parameter can have it. */
    static String windowKey(String name) {
        return "window " + unquoted(name);
    }

    /**
     * Derives the terms of a clause in which a number stands for a column of the result, and {@code all} for all but
     * aggregates.
     */
    private Derivation positional(Collection<?> terms, RowSet rows, NameScope scope) {
        List<Derivation> values = new ArrayList<>();
        for (Object term : terms) {
            boolean isAll = term instanceof AllValue
                    || (term instanceof Column column && column.toString().equalsIgnoreCase("all"));
            if (!isAll && !(term instanceof LongValue)) {
                values.add(value(term, scope));
            } else if (rows.others() != null) {
                values.add(distinctValues(rows));
            } else {
                for (int i = 0; i < rows.columns().size(); i++) {
                    Derivation column = rows.columns().get(i).value();
                    if (isAll ? !column.isAggregated() : term.toString().equals(String.valueOf(i + 1))) {
                        values.add(column);
                    }
                }
            }
        }
        return Derivation.from(values);
    }

    private RowSet compound(Select select, NameScope scope) {
        if (select instanceof ParenthesedSelect inner) {
            return select(inner.getSelect(), scope);
        } else if (select instanceof Values values) {
            return values(values, scope);
        } else if (select instanceof SetOperationList list) {
            return setOperation(list, scope);
        }
        analyzer.markUnknownSyntax(select.getClass().getSimpleName());
        return RowSet.UNKNOWN;
    }

    /** The parser gives a single row as its values, and several as a list of rows. */
    private RowSet values(Values values, NameScope scope) {
        List<?> rows = values.getExpressions() instanceof ParenthesedExpressionList<?>
                ? List.of(values.getExpressions())
                : values.getExpressions();
        List<RowSet> branches = new ArrayList<>();
        for (Object row : rows) {
            List<Output> columns = new ArrayList<>();
            for (Object cell : row instanceof List<?> cells ? cells : List.of(row)) {
                columns.add(new Output("col" + columns.size(), value(cell, scope)));
            }
            branches.add(new RowSet(columns, Map.of(), null, false));
        }
        return RowSet.combined(branches);
    }

    private RowSet setOperation(SetOperationList list, NameScope scope) {
        List<RowSet> branches =
                list.getSelects().stream().map(branch -> select(branch, scope)).toList();
        RowSet rows = RowSet.combined(branches);
        if (rows.readsTables() && !branches.stream().allMatch(RowSet::readsTables)) {
            findings().markRowsCombined("adds rows that come from no table");
        }
        for (SetOperation operation : list.getOperations()) {
            String words = fold(operation.toString()).strip();
            if (!words.matches("(union|except|intersect)( all| distinct)?")) {
                analyzer.markUnknownSyntax(words);
                return RowSet.UNKNOWN;
            } else if (!(operation instanceof UnionOp)) {
                findings().markRowsCombined("uses " + words);
            }
            if (!words.equals("union all") && rows.readsTables()) {
                findings().markGrouped();
            }
            if (!words.equals("union all")) {
                findings().addRowFilter(distinctValues(rows));
            }
        }
        return rows;
    }

    private void from(@Nullable FromItem first, List<Join> joins, NameScope scope) {
        if (first != null) {
            enter(first, scope);
        }
        joins.forEach(join -> join(join, scope));
    }

    private void join(Join join, NameScope scope) {
        analyzer.understands(join, JOIN_FIELDS);
        List<NameScope.Entry> left = List.copyOf(scope.entries());
        boolean leftReads = scope.readsTables();
        enter(join.getFromItem(), scope);
        List<NameScope.Entry> right =
                scope.entries().subList(left.size(), scope.entries().size());
        boolean rightReads = right.stream().anyMatch(entry -> entry.rows().readsTables());
        // An outer join gives a row where there is no match, so its result depends on the table's other rows.
        boolean keepsLeft = join.isLeft() || join.isFull() || (join.isOuter() && !join.isRight());
        boolean keepsRight = join.isRight() || join.isFull();
        if ((leftReads && (rightReads || keepsRight)) || (rightReads && keepsLeft)) {
            findings().markRowsCombined("joins rows");
        }
        findings().addRowFilter(value(join.getOnExpressions(), scope));
        for (Column column : join.getUsingColumns()) {
            scope.joinOn(unquoted(column.getColumnName()));
            findings().addRowFilter(value(column, scope));
        }
        if (join.isNatural()) {
            scope.entries()
                    .forEach(entry -> findings().addRowFilter(entry.rows().wholeRow()));
            right.stream()
                    .flatMap(entry -> entry.rows().columns().stream())
                    .map(Output::name)
                    .filter(name -> left.stream()
                            .anyMatch(entry -> entry.rows().certain(name).isPresent()))
                    .forEach(scope::joinOn);
        }
    }

    /** Adds an item of the from clause to the scope. It may use the items before it, as after {@code lateral}. */
    private void enter(FromItem item, NameScope scope) {
        Alias alias = item.getAlias();
        List<String> name = List.of("");
        RowSet rows = RowSet.UNKNOWN;
        if (alias != null && !alias.isUseAs() && SqlText.endsTableReference(alias.getName())) {
            // The parser takes the first word of a join that it does not know, such as "anti join", for an alias.
            analyzer.markUnknownSyntax(fold(alias.getName()));
        } else if (item instanceof Select select) {
            rows = select(select, scope);
        } else if (!analyzer.understands(item, FROM_FIELDS)) {
            name = item instanceof Table table ? nameParts(table) : name;
        } else if (item instanceof Table table) {
            List<String> parts = nameParts(table);
            name = parts;
            rows = parts.size() == 1
                    ? scope.commonTable(parts.get(0)).orElseGet(() -> analyzer.table(parts))
                    : analyzer.table(parts);
        } else if (item instanceof TableFunction function && function.getFunction() != null) {
            name = ExpressionWalker.nameOf(function.getFunction());
            rows = tableFunction(function.getFunction(), columnNames(alias), scope);
        } else if (item instanceof ParenthesedFromItem inner && alias == null) {
            from(inner.getFromItem(), listed(inner.getJoins()), scope);
            return;
        } else if (item instanceof ParenthesedFromItem inner
                && inner.getFromItem() instanceof Select select
                && listed(inner.getJoins()).isEmpty()) {
            rows = select(select, scope);
        } else {
            analyzer.markUnknownSyntax(item.getClass().getSimpleName());
        }
        int last = name.size() - 1;
        scope.entries()
                .add(
                        alias == null
                                ? new NameScope.Entry(last > 0 ? name.get(last - 1) : null, name.get(last), rows)
                                : new NameScope.Entry(null, unquoted(alias.getName()), rows.named(columnNames(alias))));
    }

    private RowSet tableFunction(Function call, List<String> columnNames, NameScope scope) {
        List<String> name = ExpressionWalker.nameOf(call);
        List<Derivation> arguments = analyzer.expressions().arguments(call, scope);
        if (!analyzer.understands(call, Set.of("nameparts", "parameters"))) {
            return RowSet.UNKNOWN;
        } else if (analyzer.isRoutine(name)) {
            return analyzer.tableCall(name, arguments, scope);
        } else if (analyzer.expressions().builtIn(name).orElse(null) != BuiltInFunctions.Kind.ROWS) {
            analyzer.markUnknownSyntax(call.getName());
            return RowSet.UNKNOWN;
        }
        Derivation value = Derivation.from(arguments);
        findings().addRowFilter(value);
        return columnNames.isEmpty()
                ? RowSet.open(value, false)
                : new RowSet(
                        columnNames.stream()
                                .map(column -> new Output(column, value))
                                .toList(),
                        Map.of(),
                        null,
                        false);
    }

    private static List<String> columnNames(@Nullable Alias alias) {
        return alias == null
                ? List.of()
                : listed(alias.getAliasColumns()).stream()
                        .map(column -> unquoted(column.name))
                        .toList();
    }

    /** Gives the parts of a table's name as they are written, of which an omitted one is empty. */
    static List<String> nameParts(@Nullable Table table) {
        List<String> parts = table == null
                ? new ArrayList<>()
                : table.getNameParts().stream()
                        .map(part -> part == null ? "" : unquoted(part))
                        .collect(Collectors.toCollection(ArrayList::new));
        Collections.reverse(parts);
        return parts;
    }
}
