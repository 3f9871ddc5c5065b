package io.smelter.sql.analysis;

import static io.smelter.sql.Names.fold;
import static io.smelter.sql.analysis.SyntaxTrees.unquoted;

import io.smelter.sql.analysis.BuiltInFunctions.Kind;
import io.smelter.sql.analysis.Derivation.Form;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.UserVariable;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/** The part of {@link SqlAnalyzer} that finds what an expression's value is computed from. */
final class ExpressionWalker {
    /** Nodes that read nothing. */
    private static final Set<String> CONSTANTS = Set.of("""
            Alias BooleanValue ColDataType DateTimeLiteralExpression DateUnitExpression DateValue DoubleValue HexValue
            IntervalQualifier LongValue NullValue StringValue TimeValue TimestampValue""".split("\\s+"));

    /** Nodes whose value follows from their parts alone. */
    private static final Set<String> OPERATORS = Set.of("""
            Addition AndExpression AnyComparisonExpression ArrayConstructor ArrayExpression Between BitwiseAnd
            BitwiseLeftShift BitwiseOr BitwiseRightShift BitwiseXor CaseExpression CastExpression CollateExpression
            Concat Division EqualsTo ExtractExpression Fetch GreaterThan GreaterThanEquals InExpression IntegerDivision
            IntervalExpression IsBooleanExpression IsDistinctExpression IsNullExpression JsonExpression LikeExpression
            Limit MinorThan MinorThanEquals Modulo Multiplication NotEqualsTo NotExpression Offset OrExpression
            OrderByClause OrderByElement PartitionByClause RegExpMatchOperator RowGetExpression SelectItem
            SignedExpression SimilarToExpression StructType Subtraction TimezoneExpression Top TranscodingFunction
            TrimFunction WhenClause WindowDefinition WindowElement WindowOffset WindowRange""".split("\\s+"));

    private static final Set<String> COLUMN_FIELDS =
            Set.of("table", "columnName", "tableDelimiter", "arrayConstructor");
    private static final Set<String> CALL_FIELDS =
            Set.of("nameparts", "parameters", "namedParameters", "allColumns", "distinct", "orderByElements");

    private final SqlAnalyzer analyzer;

    ExpressionWalker(SqlAnalyzer analyzer) {
        this.analyzer = analyzer;
    }

    private Findings findings() {
        return analyzer.findings();
    }

    /** Derives the value of a node, or of a list of nodes. */
    Derivation value(@Nullable Object node, NameScope scope) {
        if (node == null || isPlain(node)) {
            return Derivation.CONSTANT;
        } else if (node instanceof Column column) {
            return column(column, scope);
        } else if (node instanceof Collection<?> list) {
            return Derivation.from(values(list, scope));
        } else if (node instanceof Map.Entry<?, ?> pair) {
            return Derivation.from(List.of(value(pair.getKey(), scope), value(pair.getValue(), scope)));
        } else if (node instanceof Select select) {
            return Derivation.from(List.of(subquery(select, scope).wholeRow()));
        } else if (node instanceof ExistsExpression exists) {
            int before = findings().filterCount();
            value(exists.getRightExpression(), scope);
            return findings().filtersSince(before);
        } else if (node instanceof Function call && call.getClass() == Function.class) {
            return call(call, scope);
        } else if (node instanceof AnalyticExpression call) {
            return analytic(call, scope);
        } else if (node instanceof UserVariable variable && !variable.isDoubleAdd()) {
            return scope.argument("@" + variable.getName()).orElse(Derivation.ofParam(fold(variable.getName())));
        } else if (node instanceof TimeKeyExpression clock) {
            return volatileValue(clock.getStringValue(), Derivation.CONSTANT);
        } else if (OPERATORS.contains(node.getClass().getSimpleName())) {
            return value(SyntaxTrees.parts(node), scope);
        }
        analyzer.markUnknownSyntax(node.getClass().getSimpleName());
        return Derivation.UNKNOWN;
    }

    private static boolean isPlain(Object node) {
        return node instanceof String
                || node instanceof Number
                || node instanceof Boolean
                || node instanceof Character
                || node instanceof Enum<?>
                || CONSTANTS.contains(node.getClass().getSimpleName());
    }

    private List<Derivation> values(Collection<?> nodes, NameScope scope) {
        List<Derivation> values = new ArrayList<>();
        nodes.forEach(node -> values.add(value(node, scope)));
        return values;
    }

    private RowSet subquery(Select select, NameScope scope) {
        RowSet rows = analyzer.queries().select(select, scope);
        if (rows.readsTables()) {
            findings().markRowsCombined("has a subquery that reads a table");
        }
        return rows;
    }

    private Derivation column(Column column, NameScope scope) {
        if (!analyzer.understands(column, COLUMN_FIELDS)) {
            return Derivation.UNKNOWN;
        }
        List<String> path = new ArrayList<>(QueryWalker.nameParts(column.getTable()));
        if (path.isEmpty() && BuiltInFunctions.isKeyword(column.getColumnName())) {
            return volatileValue(column.getColumnName(), Derivation.CONSTANT);
        }
        path.add(unquoted(column.getColumnName()));
        // DuckDB's rowid is a row's place in its table, which can change with no change to the row.
        Optional<Derivation> value =
                column.getColumnName().equalsIgnoreCase("rowid") ? Optional.empty() : resolve(path, scope);
        if (value.isEmpty()) {
            findings().markUnknown("names " + String.join(".", path) + ", which is no known column");
            return Derivation.UNKNOWN;
        }
        return column.getArrayConstructor() == null
                ? value.get()
                : Derivation.from(List.of(value.get(), value(column.getArrayConstructor(), scope)));
    }

    /** In a dotted name, a table may come before the column, and the fields of a struct after it. */
    private static Optional<Derivation> resolve(List<String> path, NameScope scope) {
        for (int at = path.size() - 1; at >= 0; at--) {
            String name = path.get(at);
            Optional<Derivation> value = at == 0
                    ? scope.argument(name).or(() -> scope.column(name))
                    : scope.entry(path.subList(0, at)).map(entry -> entry.rows().column(name));
            if (value.isPresent()) {
                return at == path.size() - 1 ? value : Optional.of(Derivation.from(List.of(value.get())));
            }
        }
        return Optional.empty();
    }

    private Derivation call(Function call, NameScope scope) {
        if (!analyzer.understands(call, CALL_FIELDS)) {
            return Derivation.UNKNOWN;
        }
        List<String> name = nameOf(call);
        List<Derivation> arguments = arguments(call, scope);
        if (analyzer.isRoutine(name)) {
            return analyzer.scalarCall(name, arguments, scope);
        }
        Derivation value =
                Derivation.from(List.of(Derivation.from(arguments), value(call.getOrderByElements(), scope)));
        Kind kind = builtIn(name).orElse(null);
        if (kind == null) {
            return value.inexact();
        }
        return switch (kind) {
            case SCALAR -> value;
            case VOLATILE -> volatileValue(call.getName(), value);
            case ROWS -> {
                findings().addRowFilter(value);
                yield value;
            }
            case AGGREGATE, ORDERED -> {
                boolean isMaximum = call.getName().equalsIgnoreCase("max")
                        && arguments.size() == 1
                        && Set.of(Form.COPY, Form.MAXIMUM)
                                .contains(arguments.get(0).form());
                yield aggregate(call.getName(), kind, value).as(isMaximum ? Form.MAXIMUM : Form.AGGREGATED);
            }
        };
    }

    static List<String> nameOf(Function call) {
        return call.getMultipartName().stream().map(SyntaxTrees::unquoted).toList();
    }

    /** Gives the kind of a function that is not a routine. If it has none, the findings become unknown. */
    Optional<Kind> builtIn(List<String> name) {
        Optional<Kind> kind = name.size() == 1 && !analyzer.isRoutine(name)
                ? BuiltInFunctions.kind(analyzer.engine(), name.get(0))
                : Optional.empty();
        if (kind.isEmpty()) {
            findings().markUnknown("calls " + String.join(".", name) + "(), which Smelter does not know");
        }
        return kind;
    }

    List<Derivation> arguments(Function call, NameScope scope) {
        List<Object> arguments = new ArrayList<>();
        Optional.ofNullable(call.getParameters()).ifPresent(arguments::addAll);
        Optional.ofNullable(call.getNamedParameters()).ifPresent(arguments::addAll);
        if (!arguments.isEmpty() && BuiltInFunctions.takesDatePart(analyzer.engine(), call.getName())) {
            arguments.remove(0);
        }
        arguments.removeIf(ExpressionWalker::isCountStar);
        return values(arguments, scope);
    }

    private static boolean isCountStar(Object argument) {
        return argument.getClass() == AllColumns.class;
    }

    /** Derives a call with {@code over}, {@code filter} or {@code within group}. */
    private Derivation analytic(AnalyticExpression call, NameScope scope) {
        List<Object> parts = new ArrayList<>(SyntaxTrees.parts(call));
        parts.removeIf(ExpressionWalker::isCountStar);
        Derivation value = value(parts, scope);
        Optional<Kind> kind = builtIn(List.of(call.getName()));
        if (kind.isEmpty()) {
            return value.inexact();
        } else if (call.getType() == AnalyticType.FILTER_ONLY || call.getType() == AnalyticType.WITHIN_GROUP) {
            return aggregate(call.getName(), kind.get(), value).as(Form.AGGREGATED);
        }
        findings().markRowsCombined("uses a window function");
        boolean isSorted =
                call.getOrderByElements() != null && !call.getOrderByElements().isEmpty();
        if (!isSorted
                && (kind.get() != Kind.AGGREGATE || call.getWindowElement() != null || call.getWindowName() != null)) {
            findings().markDependsOnOrder("uses a window function with no order");
        }
        Derivation window = call.getWindowName() == null
                ? Derivation.CONSTANT
                : scope.argument(QueryWalker.windowKey(call.getWindowName())).orElse(Derivation.UNKNOWN);
        return Derivation.from(List.of(value, window));
    }

    private Derivation aggregate(String name, Kind kind, Derivation value) {
        findings().markGrouped();
        if (kind != Kind.AGGREGATE) {
            findings().markDependsOnOrder("calls " + fold(name) + "()");
        }
        return value;
    }

    private Derivation volatileValue(String function, Derivation value) {
        findings().markDependsOnMoreThanInputs("uses " + fold(function) + ", whose value changes by itself");
        return value.asVolatile();
    }
}
