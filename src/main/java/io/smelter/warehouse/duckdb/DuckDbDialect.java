package io.smelter.warehouse.duckdb;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.BulkLoader;
import io.smelter.warehouse.Capabilities;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.InlineValues;
import io.smelter.warehouse.Session;
import java.sql.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** DuckDB's SQL. */
public final class DuckDbDialect implements Dialect {
    private static final Capabilities CAPABILITIES =
            new Capabilities(6, true, true, true, OptionalInt.empty(), Types.NULL, Optional.empty());

    @Override
    public Engine engine() {
        return Engine.DUCKDB;
    }

    @Override
    public Capabilities capabilities() {
        return CAPABILITIES;
    }

    @Override
    public ErrorClassifier errors() {
        return new DuckDbErrors();
    }

    @Override
    public BulkLoader bulkLoader(Session session) {
        return new DuckDbBulkLoader(session);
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

    /** DuckDB plans a prepared statement twice: without its values, and again with them. */
    @Override
    public Optional<String> withValues(String sql, List<@Nullable Object> params) {
        return Optional.of(InlineValues.of(sql, params, this));
    }

    @Override
    public String tryCast(String expression, Column from, Column to) {

        return "try_cast(" + expression + " as " + to.nativeType() + ")";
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
        return tryCast(tryCast(expression, from, to), to, from) + " = " + expression;
    }

    @Override
    public String asWholeNumber(String expression, SqlType type) {
        return type.hasDate() ? "epoch_us(" + inUtc(expression, type) + ")" : expression;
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
    public Optional<String> distinctAtLeast(String columns) {
        return Optional.of("count(distinct hash(" + columns + "))");
    }

    @Override
    public boolean expandsAliases() {
        return false;
    }
}
