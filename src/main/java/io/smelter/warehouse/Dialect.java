package io.smelter.warehouse;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How an engine spells the expressions and statements that engines spell differently. It knows no write mode. */
public interface Dialect {

    Engine engine();

    /** The engine's tables, through this session. */
    Catalog catalog(Session session);

    String typeName(SqlType type);

    default Column column(String name, SqlType type) {
        return new Column(identifier(name), type, typeName(type));
    }

    /** Gives the name under which the engine keeps a column, table or schema that a definition names in any letter case. */
    default String identifier(String name) {
        return name;
    }

    default String quote(String name) {
        return Names.quote(identifier(name));
    }

    default String quote(TableName table) {
        return quote(table.schema()) + "." + quote(table.table());
    }

    /** Gives terms for {@code order by} that sort the highest value first, and nulls last. */
    String highestFirst(String expression);

    /** Gives terms for {@code order by} that sort the lowest value first, and nulls last. */
    String lowestFirst(String expression);

    /** How many digits of a second its times keep. */
    int fractionDigits();

    /** Whether its floating types have NaN and the infinities. */
    boolean keepsNonFinite();

    String text(String value);

    default String literal(TypedValue value) {
        return value.type().isText() ? text(value.toString()) : cast(text(value.toString()), value.type());
    }

    default String cast(String expression, SqlType type) {
        return "cast(" + expression + " as " + typeName(type) + ")";
    }

    /** A user's select, made fit to stand inside other statements. */
    Query embed(SqlText select);

    /** A script's batch, with the params (by folded name) that it uses in reach. */
    String bindScript(SqlText batch, Map<String, TypedValue> params);

    /** One of Smelter's own statements with its params written into it, where that is quicker than binding them. */
    default Optional<String> withValues(String sql, List<@Nullable Object> params) {
        return Optional.empty();
    }

    /** Expressions that are all equal just when two values are the same, letter case and trailing spaces included. */
    List<String> exact(String expression, SqlType type);

    /** Text without its letter case and trailing spaces, in a form that {@code =} compares exactly under any collation. */
    String loose(String expression, SqlType type);

    /** The value, fit to share an expression with text of any other column. */
    String inDefaultCollation(String expression, SqlType type);

    /** A condition that two values are known and exactly the same. An index on the first can serve it. */
    String equal(String indexed, String other, SqlType type);

    /** A condition that two values are not exactly the same. Null is the same as null. */
    String differs(String one, String other, SqlType type);

    /** A condition that a value, which is not null, survives being stored as {@code to}. */
    String fits(String expression, Column from, Column to);

    /** The value as {@code to}; anything at all if it does not fit. */
    default String tryCast(String expression, Column to) {
        return "try_cast(" + expression + " as " + to.nativeType() + ")";
    }

    /** A date or time as a timestamp in UTC. */
    String inUtc(String expression, SqlType type);

    /** A whole number as it is; a date or time as its microseconds since 1970, in UTC. */
    String asWholeNumber(String expression, SqlType type);

    /** The value, for a person to read. */
    String asText(String expression, SqlType type);

    /** A column's value as {@link #jsonObject} can take it. */
    default String forJson(Column column) {
        boolean opaque = column.type().is(SqlType.Kind.BINARY) || column.type().is(SqlType.Kind.OTHER);
        return opaque ? asText(column.quoted(), column.type()) : column.quoted();
    }

    /** A JSON object of SQL expressions, by name. */
    String jsonObject(Map<String, String> expressions);

    /**
     * An update of a table, which goes by the alias {@code d}.
     *
     * @param from other tables, or nothing. At most one of their rows may meet the condition for each row of the table
     */
    String update(TableName table, Map<String, String> assignments, String from, String condition);

    /** A delete from a table, which goes by the alias {@code d}. */
    String delete(String table, String condition);

    default String truth(boolean value) {
        return cast(value ? "1" : "0", SqlType.BOOLEAN);
    }

    static String assignments(Map<String, String> sqlByColumn) {
        return sqlByColumn.entrySet().stream()
                .map(entry -> Names.quote(entry.getKey()) + " = " + entry.getValue())
                .collect(joining(", "));
    }

    /** An aggregate of doubles: their standard deviation, as of a whole population. */
    String standardDeviation(String expression);

    /** An aggregate that counts rows, past two billion too. */
    String count();

    /** An aggregate that equals {@link #count} only if no two rows agree in these, if the engine has a cheap one. */
    default Optional<String> distinctAtLeast(String columns) {
        return Optional.empty();
    }

    /** A select of at most so many rows. */
    String first(long limit, String selectList, String fromAndClauses);

    /** The clauses that keep one page of the rows in this order; with none, in the order that they are stored. */
    String page(List<String> order, long offset, int limit);

    SqlFailure explain(SQLException error);
}
