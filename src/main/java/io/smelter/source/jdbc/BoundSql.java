package io.smelter.source.jdbc;

import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Source;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.engine.Engines;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A source's table or query, ready to send: SQL with a ? for each of its params. */
record BoundSql(Query query, List<Object> params) {
    /** Matches MySQL's strings, quoted names, comments and system variables, and captures a param outside them. */
    private static final Pattern MYSQL_PARAM = Pattern.compile("""
        (?sx) '(?:[^'\\\\]++|\\\\.)*+' | "(?:[^"\\\\]++|\\\\.)*+" | `[^`]*+`
        | (?:\\#|--\\s)[^\\n]*+ | /\\*.*?\\*/ | @@\\w+ | (@)[\\p{L}_]""");

    /** Without a value, {@code @watermark} is null, which is enough to learn the columns. */
    static BoundSql of(Source.Database source, Map<String, TypedValue> params, Optional<TypedValue> watermark) {
        SqlText sql = source.sql().text();
        if (!source.isQuery()) {
            return new BoundSql(Query.allOf(sql.toString()), List.of());
        }
        Map<String, TypedValue> values = new HashMap<>(params);
        watermark.ifPresent(value -> values.put(Source.Database.WATERMARK, value));
        Vendor vendor = Vendor.of(source.connection());
        Dialect dialect = Engines.dialect(source.connection().engine());
        if (vendor == Vendor.SQLSERVER && !sql.isQuery()) {
            return new BoundSql(Query.of(dialect.bindScript(sql, values)), List.of());
        }
        if (vendor == Vendor.MYSQL) {
            requireParamsFound(sql);
        }
        Map<String, String> markers = new HashMap<>(Map.of(Source.Database.WATERMARK, "null"));
        values.keySet().forEach(name -> markers.put(name, "?"));
        List<Object> bound = sql.params().stream()
                .flatMap(use -> Stream.ofNullable(values.get(fold(use.text()))))
                .map(TypedValue::value)
                .toList();
        return new BoundSql(dialect.embed(vendor.withOperatorsEscaped(sql).withParams(markers)), bound);
    }

    /** The rows that meet a condition, which is written with a function that makes a param of a value. */
    BoundSql where(Function<Function<TypedValue, String>, Optional<String>> written) {
        List<Object> values = new ArrayList<>(params);
        return written.apply(value -> {
                    values.add(value.value());
                    return "?";
                })
                .map(condition -> new BoundSql(query.select("*", "where " + condition), values))
                .orElse(this);
    }

    /**
     * Refuses a query whose params Smelter's lexer, which knows standard SQL, has misplaced. MySQL would take a param that
     * was missed for a variable of its own, which is null.
     */
    private static void requireParamsFound(SqlText sql) {
        List<Integer> places = MYSQL_PARAM
                .matcher(sql.text())
                .results()
                .map(found -> found.start(1))
                .filter(start -> start >= 0)
                .toList();
        if (!places.equals(sql.params().stream().map(Token::start).toList())) {
            throw new Failure(
                    ErrorCode.SQL_SYNTAX,
                    "The query's params cannot be told from its quoted text. Write '' in place of \\' and -- in place of #, and use no ' or @ between backticks.");
        }
    }
}
