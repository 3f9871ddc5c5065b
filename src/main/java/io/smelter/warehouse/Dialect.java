package io.smelter.warehouse;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An engine's SQL text, and the way to its other parts. The defaults are standard SQL, so an engine overrides only what it
 * writes differently. A dialect knows no write mode.
 */
public interface Dialect {
    Engine engine();

    Capabilities capabilities();

    ErrorClassifier errors();

    Catalog catalog(Session session);

    BulkLoader bulkLoader(Session session);

    // Names and types

    /** Gives the name under which the engine keeps a column, table or schema that a definition names in any letter case. */
    default String identifier(String name) {
        return engine().identifier(name);
    }

    default String quote(String name) {
        return Names.quote(identifier(name));
    }

    default String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.table());
    }

    /** Quotes a column of a stored table, in the letter case that the table has it. */
    default String quote(TableName table, String column) {
        return quote(column);
    }

    String typeName(SqlType type);

    /** Gives the columns of a result. */
    default List<Column> columns(ResultSetMetaData result) throws SQLException {
        return JdbcTypes.columns(result);
    }

    default Column column(String name, SqlType type) {
        return new Column(name, type, typeName(type));
    }

    // Literals and casts

    /** Gives a string literal. */
    String text(String value);

    default String literal(TypedValue value) {
        return value.type().isText() ? text(value.toString()) : cast(text(value.toString()), value.type());
    }

    default String truth(boolean value) {
        return cast(value ? "1" : "0", SqlType.BOOLEAN);
    }

    default String cast(String expression, SqlType type) {
        return "cast(" + expression + " as " + typeName(type) + ")";
    }

    /** Casts a value to a column's type without ever failing. A value that does not {@link #fits fit} may become anything. */
    String tryCast(String expression, Column from, Column to);

    /** Gives a condition that a value, which is not null, survives being stored as {@code to}. */
    String fits(String expression, Column from, Column to);

    /** Casts a date or time to a timestamp in UTC. The default relies on the session's zone being UTC. */
    default String inUtc(String expression, SqlType type) {
        return cast(expression, SqlType.TIMESTAMP);
    }

    /** Gives a whole number as it is, and a date or time as its microseconds since 1970 in UTC. */
    String asWholeNumber(String expression, SqlType type);

    /** Gives a value as text for a person to read, with no digit lost. */
    default String asText(String expression, SqlType type) {
        return cast(expression, SqlType.TEXT);
    }

    /** Gives a column's value as {@link #jsonObject} can take it. */
    default String forJson(Column column) {
        boolean opaque = column.type().is(SqlType.Kind.BINARY) || column.type().is(SqlType.Kind.OTHER);
        return opaque ? asText(column.quoted(), column.type()) : column.quoted();
    }

    /** Gives the text of a JSON object whose members are these expressions, by name. */
    String jsonObject(Map<String, String> expressions);

    // Comparing and sorting

    /** Gives a column's value in a form that {@code group by} takes. */
    default String groupable(Column column) {
        return column.quoted();
    }

    /** Gives expressions that are all equal just when two values are the same, letter case and trailing spaces included. */
    default List<String> exact(String expression, SqlType type) {
        return List.of(expression);
    }

    /**
     * Gives text without its letter case and trailing spaces, in a form that {@code =} compares exactly. The space is
     * stated, because some engines would also trim no-break spaces.
     */
    default String loose(String expression, SqlType type) {
        return "lower(rtrim(" + expression + ", ' '))";
    }

    /** Makes a value fit to share an expression with text of any other column, whatever their collations. */
    default String inDefaultCollation(String expression, SqlType type) {
        return expression;
    }

    /** Gives a condition that two values are not null and exactly the same. An index on the first can serve it. */
    default String equal(String indexed, String other, SqlType type) {
        return indexed + " = " + other;
    }

    /** Gives a condition that two values are not exactly the same, where null is the same as null. */
    default String differs(String one, String other, SqlType type) {
        return "(" + one + " is distinct from " + other + ")";
    }

    /** Gives terms for {@code order by} that sort the highest value first, and nulls last. */
    default String highestFirst(String expression) {
        return expression + " desc nulls last";
    }

    /** Gives terms for {@code order by} that sort the lowest value first, and nulls last. */
    default String lowestFirst(String expression) {
        return expression + " asc nulls last";
    }

    // Aggregates

    /** Counts rows, past two billion too. */
    default String count() {
        return "count(*)";
    }

    /** Gives the population standard deviation of doubles. */
    default String standardDeviation(String expression) {
        return "stddev_pop(" + expression + ")";
    }

    /** Gives a cheap aggregate that equals {@link #count} only if no two rows agree in these columns, if the engine has one. */
    default Optional<String> distinctAtLeast(String columns) {
        return Optional.empty();
    }

    // Statements

    /** Says whether the engine may put a derived table's expression in place of each use of its alias. */
    default boolean expandsAliases() {
        return true;
    }

    /** Makes a user's select fit to stand inside other statements. */
    default Query embed(SqlText select) {
        return Query.of(select.text());
    }

    /** Gives a script's batch with the values of the params, by lower-case name, that it uses. */
    default String bindScript(SqlText batch, Map<String, TypedValue> params) {
        Map<String, String> literals = new HashMap<>();
        params.forEach((name, value) -> literals.put(name, literal(value)));
        return batch.withParams(literals).text();
    }

    /** Writes the params into one of Smelter's own statements, if that is quicker than binding them. */
    default Optional<String> withValues(String sql, List<@Nullable Object> params) {
        return Optional.empty();
    }

    /**
     * Gives an update of a table, which has the alias {@code d}.
     *
     * @param from other tables, or nothing. At most one of their rows may meet the condition for each row of the table
     */
    default String update(TableName table, Map<String, String> assignments, String from, String condition) {
        return "update " + quote(table) + " as d set " + assignments(table, assignments)
                + (from.isEmpty() ? "" : " from " + from) + " where " + condition;
    }

    /** Gives the {@code set} list of an update. */
    default String assignments(TableName table, Map<String, String> sqlByColumn) {
        return sqlByColumn.entrySet().stream()
                .map(entry -> quote(table, entry.getKey()) + " = " + entry.getValue())
                .collect(joining(", "));
    }

    /** Gives a delete from a table, which has the alias {@code d}. */
    default String delete(String table, String condition) {
        return "delete from " + table + " as d where " + condition;
    }

    /** Gives a select of at most so many rows. */
    default String first(long limit, String selectList, String fromAndClauses) {
        return "select " + selectList + " from " + fromAndClauses + " limit " + limit;
    }

    /** Gives the clauses that keep one page of the rows in this order; with no order, in the order that they are stored. */
    default String page(List<String> order, long offset, int limit) {
        return (order.isEmpty() ? "" : " order by " + String.join(", ", order)) + " limit " + limit + " offset "
                + offset;
    }
}
