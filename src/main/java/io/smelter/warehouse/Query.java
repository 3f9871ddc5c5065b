package io.smelter.warehouse;

/**
 * A select that other statements can be built around. T-SQL allows common table expressions only before the whole
 * statement and query hints only after it, so they are kept apart from the body.
 */
public record Query(String prefix, String body, String suffix) {

    public static Query of(String select) {
        return new Query("", select, "");
    }

    public static Query allOf(String table) {
        return of("select * from " + table);
    }

    /** The rows, for a from clause. They go by the alias {@code t}. */
    public String from() {
        return "(" + body + "\n) t";
    }

    public Query select(String selectList) {
        return select(selectList, "");
    }

    public Query select(String selectList, String clauses) {
        return around("select " + selectList + " from " + from() + (clauses.isEmpty() ? "" : " " + clauses));
    }

    /** A statement that holds {@link #body} or {@link #from}, given the same prefix and suffix. */
    public Query around(String statement) {
        return new Query(prefix, statement, suffix);
    }

    public String sql() {
        return prefix + body + suffix;
    }
}
