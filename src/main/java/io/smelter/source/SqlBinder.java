package io.smelter.source;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Source;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.graph.Project;
import io.smelter.sql.Mention;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.sql.rewrite.ColumnHiding;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a project's SQL ready for one run: params become typed literals, tables go by their targets, and a model's stars
 * leave out the stamps.
 */
public final class SqlBinder {
    private final Project project;
    private final Dialect dialect;
    private final Map<String, TypedValue> params;
    /** Each model as it was last sent, by which an error in a statement around it finds its line. */
    private final Map<UserSql, Query> sentModels = new ConcurrentHashMap<>();

    public SqlBinder(Project project, Dialect dialect, Map<String, TypedValue> params) {
        this.project = project;
        this.dialect = dialect;
        this.params = params;
    }

    /** Makes a binder from params as a run stores them: as text, by lower-case name. */
    public static SqlBinder of(Project project, Dialect dialect, Map<String, String> params) {
        Map<String, TypedValue> values = new HashMap<>();
        params.forEach((name, text) -> project.settings()
                .param(name)
                .ifPresent(param -> values.put(fold(name), TypedValue.parse(param.type(), text))));
        return new SqlBinder(project, dialect, values);
    }

    public Project project() {
        return project;
    }

    public Dialect dialect() {
        return dialect;
    }

    public Map<String, TypedValue> params() {
        return params;
    }

    public Query query(UserSql sql) {
        return dialect.embed(bound(sql));
    }

    /** Gives the rows of a table that is a model. */
    public Relation model(Session session, Table table) {
        UserSql sql = ((Source.Model) table.source()).sql();
        Query query = dialect.embed(withoutStamps(session, bound(sql), StampColumns.namedBy(table)));
        sentModels.put(sql, query);
        return new Relation(session, query, describe(session, sql, query));
    }

    private SqlText withoutStamps(Session session, SqlText sql, List<String> needed) {
        ColumnHiding.Tables tables = new ColumnHiding.Tables() {
            @Override
            public boolean mayHaveHiddenColumns(@Nullable String database, TableName name) {
                return project.resolver().defines(database, name);
            }

            @Override
            public Optional<List<String>> columns(TableName name) {
                return session.catalog().formerTable(name).map(stored -> Column.names(stored.columns()));
            }
        };
        return ColumnHiding.apply(sql, StampColumns.ALL, needed, tables);
    }

    /** Gives a user's condition, in parentheses. */
    public String condition(UserSql sql) {
        return "(" + bound(sql) + ")";
    }

    private SqlText bound(UserSql sql) {
        Map<String, String> literals = new HashMap<>();
        params.forEach((name, value) -> literals.put(name, dialect.literal(value)));
        return project.resolver().withTargets(sql.text(), dialect::quote).withParams(literals);
    }

    /** Describes a user's query. An error gets the file and line, and the nearest name if a table is unknown. */
    public List<Column> describe(Session session, UserSql sql) {
        return describe(session, sql, query(sql));
    }

    private List<Column> describe(Session session, UserSql sql, Query query) {
        try {
            return session.catalog().describe(query);
        } catch (SqlFailure e) {
            Optional<Mention> unknown = sql.text().mentions().stream()
                    .filter(mention -> mention.database() == null
                            && Names.contains(
                                    project.settings().layers(), mention.name().schema())
                            && fold(e.getMessage()).contains(fold(mention.name().table()))
                            && dialect.errors().isMissingTable(e))
                    .findFirst();
            if (unknown.isEmpty()) {
                throw PlacedFailure.at(e.line() > 0 ? sql.place().lineOfText(e.line()) : sql.place(), e);
            }
            TableName name = unknown.get().name();
            throw new PlacedFailure(
                    sql.place().lineOfText(unknown.get().line()),
                    project.resolver().find(name).isPresent()
                            ? ErrorCode.UPSTREAM_NOT_LOADED.with(
                                    "{} has not been loaded yet. Load it first, or run with upstream.", name)
                            : ErrorCode.UNKNOWN_OBJECT.with(
                                    "{}", safe(project.resolver().unknown(name.toString()))),
                    e);
        }
    }

    /** Compiles a condition by itself, so that an error in it gets its own line. */
    public void requireValid(Session session, Query rows, UserSql condition) {
        try {
            session.catalog().describe(rows.select("*", "where " + condition(condition)));
        } catch (SqlFailure e) {
            throw PlacedFailure.at(condition.place(), e);
        }
    }

    /** Does work that selects from a model. An error on one of its rows gets the line that the engine blames. */
    public <T> T selectingFrom(UserSql model, Supplier<T> work) {
        try {
            return work.get();
        } catch (SqlFailure e) {
            int line = e.lineIn(sentModels.getOrDefault(model, query(model)).body());
            // DuckDB takes a position in a view's own text for one in the statement.
            boolean isSure = line >= model.text().tokens().get(0).line()
                    && project.resolver().readsOnlyStoredRows(model.text());
            throw isSure ? PlacedFailure.at(model.place().lineOfText(line), e) : e;
        }
    }

    /** Runs a script or a routine. */
    public void execute(Session session, UserSql script) {
        for (SqlText.Batch batch : script.text().batches()) {
            // Sent one by one, a statement's error has its line. A syntax error must still stop all of them.
            List<SqlText.Batch> statements = batch.statements();
            boolean oneByOne = statements.size() > 1
                    && session.catalog()
                            .parses(dialect.bindScript(
                                    project.resolver().withTargets(batch.sql(), dialect::quote), params));
            (oneByOne ? statements : List.of(batch)).forEach(part -> execute(session, part, script.place()));
        }
    }

    private void execute(Session session, SqlText.Batch batch, Place script) {
        try {
            session.execute(bound(session, batch));
        } catch (SqlFailure e) {
            int line = Math.max(e.line(), batch.sql().tokens().get(0).line());
            throw PlacedFailure.at(script.lineOfText(batch.line()).lineOfText(line), e);
        }
    }

    /**
     * Binds a script's batch. A view or function keeps the stamp columns for models that name them, unless it compares
     * whole rows, which the stamps would set apart.
     */
    private String bound(Session session, SqlText.Batch batch) {
        SqlText sql = project.resolver().withTargets(batch.sql(), dialect::quote);
        boolean hidesStamps = batch.statements().size() == 1
                && !sql.creates("view", "function", "macro").isEmpty()
                && comparesWholeRows(sql);
        return dialect.bindScript(hidesStamps ? withoutStamps(session, sql, List.of()) : sql, params);
    }

    private static boolean comparesWholeRows(SqlText sql) {
        return IntStream.range(1, sql.tokens().size())
                .anyMatch(i -> sql.is(i, "except", "intersect", "natural")
                        || (sql.is(i, "union") && !sql.is(i + 1, "all"))
                        || (sql.is(i, "distinct") && sql.is(i - 1, "select") && !sql.is(i + 1, "on"))
                        || (sql.is(i, "all") && sql.is(i - 1, "by") && sql.is(i - 2, "group")));
    }
}
