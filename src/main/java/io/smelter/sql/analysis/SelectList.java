package io.smelter.sql.analysis;

import static io.smelter.sql.Names.fold;
import static io.smelter.sql.analysis.SyntaxTrees.unquoted;

import io.smelter.sql.Engine;
import io.smelter.sql.analysis.RowSet.Output;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.AllTableColumns;
import net.sf.jsqlparser.statement.select.SelectItem;

/** The part of {@link SqlAnalyzer} that turns one select list into the columns of its result. */
final class SelectList {
    private static final Set<String> STAR_FIELDS =
            Set.of("table", "exceptColumns", "exceptKeyword", "replaceExpressions");

    private final SqlAnalyzer analyzer;
    private final NameScope scope;
    private final List<Output> columns = new ArrayList<>();
    private final Map<String, Derivation> hidden = new HashMap<>();
    /** For each star over columns that are not known, what it would give under a name. */
    private final List<Function<String, Optional<Derivation>>> unlisted = new ArrayList<>();

    SelectList(SqlAnalyzer analyzer, NameScope scope) {
        this.analyzer = analyzer;
        this.scope = scope;
    }

    RowSet of(List<SelectItem<?>> items) {
        for (SelectItem<?> item : items) {
            if (item.getExpression() instanceof AllColumns star) {
                star(star);
            } else {
                named(item);
            }
        }
        return new RowSet(
                columns,
                hidden,
                unlisted.isEmpty() ? null : name -> Derivation.oneOf(unlisted(name)),
                scope.readsTables());
    }

    private List<Derivation> unlisted(String name) {
        List<Derivation> candidates = new ArrayList<>();
        unlisted.forEach(star -> star.apply(name).ifPresent(candidates::add));
        return candidates;
    }

    private void named(SelectItem<?> item) {
        Expression expression = item.getExpression();
        String name = "";
        if (item.getAlias() != null) {
            name = unquoted(item.getAlias().getName());
        } else if (expression instanceof Column column) {
            name = unquoted(column.getColumnName());
        } else if (analyzer.engine() == Engine.SQLSERVER
                && expression instanceof EqualsTo assignment
                && assignment.getLeftExpression() instanceof Column alias) {
            // T-SQL has no boolean values, so "total = a * b" names a column.
            name = unquoted(alias.getColumnName());
            expression = assignment.getRightExpression();
        }
        Derivation value = analyzer.expressions().value(expression, scope);
        scope.defineAlias(name, value);
        // If an earlier star has brought a column of this name, that one keeps it.
        List<Derivation> candidates = hidden.containsKey(fold(name)) ? new ArrayList<>() : unlisted(name);
        candidates.add(value);
        columns.add(new Output(name, Derivation.oneOf(candidates)));
    }

    private void star(AllColumns star) {
        List<NameScope.Entry> entries = star instanceof AllTableColumns qualified
                ? scope.entry(QueryWalker.nameParts(qualified.getTable())).stream()
                        .toList()
                : scope.entries();
        boolean excludesQualified = star.getExceptColumns() != null
                && star.getExceptColumns().stream().anyMatch(column -> column.getTable() != null);
        if (!analyzer.understands(star, STAR_FIELDS) || entries.isEmpty() || excludesQualified) {
            analyzer.markUnknownSyntax(star.toString());
            unlisted.add(name -> Optional.of(Derivation.UNKNOWN));
            return;
        }
        Set<String> excluded = new HashSet<>();
        Optional.ofNullable(star.getExceptColumns())
                .ifPresent(list -> list.forEach(column -> excluded.add(fold(unquoted(column.getColumnName())))));
        Map<String, Derivation> replaced = new HashMap<>();
        Optional.ofNullable(star.getReplaceExpressions())
                .ifPresent(list -> list.forEach(item -> replaced.put(
                        fold(unquoted(item.getAliasName())),
                        analyzer.expressions().value(item.getExpression(), scope))));
        Set<String> joined = new HashSet<>();
        for (NameScope.Entry entry : entries) {
            RowSet rows = entry.rows();
            for (Output column : rows.columns()) {
                String name = fold(column.name());
                boolean isShared = entries.size() > 1 && scope.isJoinedOn(name);
                if (!excluded.contains(name) && (!isShared || joined.add(name))) {
                    Derivation value = isShared ? scope.column(name).orElseThrow() : column.value();
                    List<Derivation> candidates = unlisted(name);
                    candidates.add(replaced.getOrDefault(name, value));
                    columns.add(new Output(column.name(), Derivation.oneOf(candidates)));
                }
            }
            rows.hidden().forEach((name, value) -> {
                if (!excluded.contains(name)) {
                    hidden.putIfAbsent(name, replaced.getOrDefault(name, value));
                }
            });
            if (rows.others() != null) {
                unlisted.add(name -> excluded.contains(fold(name))
                        ? Optional.empty()
                        : Optional.ofNullable(replaced.get(fold(name))).or(() -> rows.possible(name)));
                // A replacement is among the columns, so it counts where all of them do.
                replaced.forEach((name, value) -> columns.add(new Output(name, value)));
            }
        }
    }
}
