package io.smelter.sql.analysis;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Analyses SQL, and collects what it finds in all the pieces that it is given. It is for one thread.
 *
 * <p>It walks the parse tree much as an engine would run it, but with a {@link Derivation} in place of each value and a
 * {@link RowSet} in place of each set of rows. The bodies of views and functions are walked where they are used. Only
 * nodes, clauses and functions that are known are followed; any other makes the {@link Findings} unknown.
 */
public final class SqlAnalyzer {
    /** Functions that each call the next one twice would take exponential time. */
    private static final int MAX_CALLS = 10_000;

    /** The parsed views and routines of a project, which its analyses share across threads. */
    public static final class Cache {
        private final Map<SqlText, Optional<RoutineBody>> bodies = new ConcurrentHashMap<>();
    }

    private final Engine engine;
    private final Definitions definitions;
    private final Cache cache;
    private final Findings findings = new Findings();
    private final QueryWalker queries = new QueryWalker(this);
    private final ExpressionWalker expressions = new ExpressionWalker(this);
    private final Map<TableName, RowSet> views = new HashMap<>();
    private final Set<TableName> entered = new HashSet<>();
    private int calls;

    public SqlAnalyzer(Engine engine, Definitions definitions, Cache cache) {
        this.engine = engine;
        this.definitions = definitions;
        this.cache = cache;
    }

    public Findings findings() {
        return findings;
    }

    /** Analyses a query, and gives its columns. */
    public RowSet query(SqlText sql) {
        return walk(sql, true, tree -> queries.select((Select) tree, new NameScope(null)), RowSet.UNKNOWN);
    }

    /** Analyses an expression on each of these rows, and gives what its value is computed from. */
    public Derivation expression(SqlText sql, RowSet rows) {
        NameScope scope = new NameScope(null);
        scope.entries().add(new NameScope.Entry(null, "t", rows));
        return walk(sql, false, tree -> expressions.value(tree, scope), Derivation.UNKNOWN);
    }

    private <T> T walk(SqlText sql, boolean isQuery, Function<Expression, T> walker, T unknown) {
        try {
            Optional<T> result = SyntaxTrees.parse(sql, isQuery).map(walker);
            if (result.isPresent()) {
                return result.get();
            }
            findings.markUnknown("has syntax that Smelter cannot analyse");
        } catch (StackOverflowError e) {
            findings.markUnknown("is nested too deeply to analyse");
        }
        return unknown;
    }

    Engine engine() {
        return engine;
    }

    QueryWalker queries() {
        return queries;
    }

    ExpressionWalker expressions() {
        return expressions;
    }

    /** Says whether a node has no more than the given fields. If it has, the findings become unknown. */
    boolean understands(Object node, Set<String> fields) {
        Optional<String> other = SyntaxTrees.partBeyond(node, fields);
        other.ifPresent(this::markUnknownSyntax);
        return other.isEmpty();
    }

    void markUnknownSyntax(String syntax) {
        findings.markUnknown("has syntax that Smelter cannot analyse (" + syntax + ")");
    }

    /** Gives the rows of a table or view, by the parts of its name. */
    RowSet table(List<String> parts) {
        Definitions.Definition found = find(parts).orElse(null);
        if (found instanceof Definitions.Stored stored) {
            findings.read(stored.name());
            return RowSet.of(stored);
        } else if (found == null) {
            // It may be a view, so that nothing is known of how it treats its rows either.
            findings.markDependsOnMoreThanInputs(
                    parts.get(0).startsWith("'")
                            ? "reads a file"
                            : "reads " + String.join(".", parts) + ", which is not the project's");
            findings.markRowsCombined("reads rows from outside the project");
            findings.markDependsOnOrder("reads rows from outside the project");
            return RowSet.UNKNOWN;
        } else if (found instanceof Definitions.ModelView view) {
            findings.read(view.name());
        }
        TableName name = nameOf(parts);
        RowSet rows = views.get(name);
        if (rows == null) {
            rows = follow(
                            name,
                            found,
                            RoutineBody.Kind.VIEW,
                            body -> queries.select((Select) body.tree(), new NameScope(null))
                                    .named(body.names()))
                    .orElse(RowSet.UNKNOWN);
            views.put(name, rows);
        }
        return rows;
    }

    boolean isRoutine(List<String> parts) {
        return find(parts).filter(Definitions.Created.class::isInstance).isPresent();
    }

    Derivation scalarCall(List<String> parts, List<Derivation> arguments, NameScope caller) {
        return follow(
                        nameOf(parts),
                        find(parts).orElseThrow(),
                        RoutineBody.Kind.SCALAR_FUNCTION,
                        body -> expressions.value(body.tree(), bind(body, arguments, caller)))
                .map(value -> Derivation.from(List.of(value)))
                .orElse(Derivation.UNKNOWN);
    }

    RowSet tableCall(List<String> parts, List<Derivation> arguments, NameScope caller) {
        return follow(
                        nameOf(parts),
                        find(parts).orElseThrow(),
                        RoutineBody.Kind.TABLE_FUNCTION,
                        body -> queries.select((Select) body.tree(), bind(body, arguments, caller)))
                .orElse(RowSet.UNKNOWN);
    }

    /** A macro's body stands in for its call, so it also sees the caller's names. */
    private NameScope bind(RoutineBody body, List<Derivation> arguments, NameScope caller) {
        NameScope scope = new NameScope(engine == Engine.DUCKDB ? caller : null);
        for (int i = 0; i < body.names().size(); i++) {
            // A parameter may have a type, so its value is no plain copy of the argument.
            scope.defineArgument(
                    body.names().get(i),
                    i < arguments.size() ? Derivation.from(List.of(arguments.get(i))) : Derivation.CONSTANT);
        }
        return scope;
    }

    private <T> Optional<T> follow(
            TableName name, Definitions.Definition definition, RoutineBody.Kind kind, Function<RoutineBody, T> walker) {
        Optional<RoutineBody> body = (definition instanceof Definitions.ModelView view
                        ? cache.bodies.computeIfAbsent(view.query(), RoutineBody::ofView)
                        : cache.bodies.computeIfAbsent(
                                ((Definitions.Created) definition).statement(), RoutineBody::ofStatement))
                .filter(found -> found.kind() == kind);
        if (body.isEmpty() || ++calls > MAX_CALLS || !entered.add(name)) {
            findings.markUnknown("uses " + name + ", which Smelter cannot analyse");
            return Optional.empty();
        }
        Optional<T> result = body.map(walker);
        entered.remove(name);
        return result;
    }

    private Optional<Definitions.Definition> find(List<String> parts) {
        return parts.size() > 3 ? Optional.empty() : definitions.find(databaseOf(parts), nameOf(parts));
    }

    private static @Nullable String databaseOf(List<String> parts) {
        return parts.size() == 3 ? parts.get(0) : null;
    }

    private TableName nameOf(List<String> parts) {
        return TableName.of(parts, engine);
    }
}
