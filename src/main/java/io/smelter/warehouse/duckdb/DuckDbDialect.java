package io.smelter.warehouse.duckdb;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.error.Failure;
import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** DuckDB's SQL. */
public final class DuckDbDialect implements Dialect {
    private static final Pattern LINE = Pattern.compile("\\n+LINE (\\d+):");
    private static final Pattern PARAM_OR_QUOTED = Pattern.compile("\\?|'[^']*'|\"[^\"]*\"");

    @Override
    public Engine engine() {
        return Engine.DUCKDB;
    }

    @Override
    public Catalog catalog(Session session) {
        return new DuckDbCatalog(session);
    }

    @Override
    public String typeName(SqlType type) {
        return switch (type.kind()) {
            case TEXT, OTHER -> "VARCHAR";
            case TINYINT -> "UTINYINT";
            case INT -> "INTEGER";
            case REAL -> "FLOAT";
            case TIMESTAMPTZ -> "TIMESTAMP WITH TIME ZONE";
            case BINARY -> "BLOB";
            default -> type.toString().toUpperCase(Locale.ROOT);
        };
    }

    static SqlType typeOf(String name) {
        return switch (name) {
            case "VARCHAR" -> SqlType.TEXT;
            case "UTINYINT" -> SqlType.of(SqlType.Kind.TINYINT);
            case "TINYINT" -> SqlType.of(SqlType.Kind.SMALLINT);
            case "USMALLINT" -> SqlType.INT;
            case "UINTEGER" -> SqlType.BIGINT;
            case "UBIGINT" -> SqlType.decimal(20, 0);
            case "HUGEINT" -> SqlType.decimal(SqlType.MAX_PRECISION, 0);
            case "FLOAT" -> SqlType.of(SqlType.Kind.REAL);
            case "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" -> SqlType.TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE" -> SqlType.of(SqlType.Kind.TIMESTAMPTZ);
            case "BLOB" -> SqlType.of(SqlType.Kind.BINARY);
            default ->
                name.matches(
                                "SMALLINT|INTEGER|BIGINT|DECIMAL\\(\\d+,\\d+\\)|DOUBLE|BOOLEAN|DATE|TIME|TIMESTAMP|UUID|JSON")
                        ? SqlType.parse(name)
                        : SqlType.of(SqlType.Kind.OTHER);
        };
    }

    @Override
    public int fractionDigits() {
        return 6;
    }

    @Override
    public boolean keepsNonFinite() {
        return true;
    }

    @Override
    public String text(String value) {
        String quoted = "'" + value.replace("'", "''") + "'";
        return value.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    @Override
    public String literal(TypedValue value) {
        return value.value() instanceof byte[] bytes
                ? "unhex('" + HexFormat.of().formatHex(bytes) + "')"
                : cast(text(value.toString()), value.type());
    }

    @Override
    public Query embed(SqlText select) {
        return Query.of(select.text());
    }

    @Override
    public String bindScript(SqlText batch, Map<String, TypedValue> params) {
        Map<String, String> literals = new HashMap<>();
        params.forEach((name, value) -> literals.put(name, literal(value)));
        return batch.withParams(literals).text();
    }

    /** DuckDB plans a prepared statement twice: without its values, and again with them. */
    @Override
    public Optional<String> withValues(String sql, List<@Nullable Object> params) {
        Iterator<@Nullable Object> values = params.iterator();
        return Optional.of(PARAM_OR_QUOTED
                .matcher(sql)
                .replaceAll(found ->
                        Matcher.quoteReplacement(found.group().equals("?") ? value(values.next()) : found.group())));
    }

    private String value(@Nullable Object param) {
        if (param instanceof String string) {
            return text(string);
        } else if (param instanceof LocalDateTime time) {
            return literal(new TypedValue(SqlType.TIMESTAMP, time));
        } else if (param == null || param instanceof Long || param instanceof Integer || param instanceof Boolean) {
            return "(" + param + ")";
        }
        throw new IllegalArgumentException("No param is of " + param.getClass());
    }

    @Override
    public List<String> exact(String expression, SqlType type) {
        return List.of(expression);
    }

    /** Left to itself, rtrim also takes no-break spaces, which SQL Server's keeps. */
    @Override
    public String loose(String expression, SqlType type) {
        return "lower(rtrim(" + expression + ", ' '))";
    }

    @Override
    public String equal(String indexed, String other, SqlType type) {
        return indexed + " = " + other;
    }

    @Override
    public String differs(String one, String other, SqlType type) {
        return "(" + one + " is distinct from " + other + ")";
    }

    @Override
    public String update(TableName table, Map<String, String> assignments, String from, String condition) {
        return "update " + table.quoted() + " as d set " + Dialect.assignments(assignments)
                + (from.isEmpty() ? "" : " from " + from) + " where " + condition;
    }

    @Override
    public String delete(String table, String condition) {
        return "delete from " + table + " as d where " + condition;
    }

    @Override
    public String fits(String expression, Column from, Column to) {
        int length = to.type().size();
        if (to.type().isText() && from.type().isText()) {
            // Counted in UTF-16 units, as nvarchar counts. The byte length settles nearly every value.
            return length == 0
                    ? "true"
                    : "case when strlen(%1$s) <= %2$d then true else length(regexp_replace(%1$s, '[\\x{10000}-\\x{10FFFF}]', '..', 'g')) <= %2$d end"
                            .formatted(expression, length);
        }
        return tryCast(tryCast(expression, to), from) + " = " + expression;
    }

    @Override
    public String inDefaultCollation(String expression, SqlType type) {
        return expression;
    }

    @Override
    public String inUtc(String expression, SqlType type) {
        return cast(expression, SqlType.TIMESTAMP);
    }

    @Override
    public String asWholeNumber(String expression, SqlType type) {
        return type.hasDate() ? "epoch_us(" + inUtc(expression, type) + ")" : expression;
    }

    @Override
    public String asText(String expression, SqlType type) {
        return cast(expression, SqlType.TEXT);
    }

    @Override
    public String jsonObject(Map<String, String> expressions) {
        return asText(
                expressions.entrySet().stream()
                        .map(entry -> text(entry.getKey()) + ", " + entry.getValue())
                        .collect(joining(", ", "json_object(", ")")),
                SqlType.TEXT);
    }

    @Override
    public String standardDeviation(String expression) {
        return "stddev_pop(" + expression + ")";
    }

    @Override
    public String count() {
        return "count(*)";
    }

    @Override
    public Optional<String> distinctAtLeast(String columns) {
        return Optional.of("count(distinct hash(" + columns + "))");
    }

    @Override
    public String first(long limit, String selectList, String fromAndClauses) {
        return "select " + selectList + " from " + fromAndClauses + " limit " + limit;
    }

    @Override
    public String page(List<String> order, long offset, int limit) {
        return (order.isEmpty() ? "" : " order by " + String.join(", ", order)) + " limit " + limit + " offset "
                + offset;
    }

    @Override
    public SqlFailure explain(SQLException error) {
        String message = String.valueOf(error.getMessage())
                .replaceFirst("(?s)^.*?closed pending query result\\s*Error: ", "")
                .replaceFirst("^(java\\.sql\\.SQLException: )+", "");
        // What follows LINE quotes the statement that Smelter built around the user's.
        Matcher line = LINE.matcher(message);
        boolean placed = line.find();
        String sentence =
                (placed ? message.substring(0, line.start()) : message).strip().replaceAll("\\s*\\n\\s*", " ");
        if (sentence.contains("file system operations are disabled")) {
            sentence += ". SQL may read only the data folder.";
        } else if (sentence.endsWith("Invalid Input Error: Invalid result set")) {
            sentence =
                    "The query failed on a row, and DuckDB's driver has lost the cause. To see it, run the query after"
                            + " 'create temp table t as'.";
        }
        if (Failure.saysDiskFull(sentence) && sentence.matches("(?s)(IO|TransactionContext|FATAL) Error.*")) {
            return new SqlFailure(Failure.DISK_FULL + " " + sentence, 0, false, error);
        }
        boolean conflict = sentence.startsWith("TransactionContext Error")
                && fold(sentence).contains("conflict");
        return new SqlFailure(sentence, placed ? Integer.parseInt(line.group(1)) : 0, conflict, error);
    }

    @Override
    public String highestFirst(String expression) {
        return expression + " desc nulls last";
    }

    @Override
    public String lowestFirst(String expression) {
        return expression + " asc nulls last";
    }
}
