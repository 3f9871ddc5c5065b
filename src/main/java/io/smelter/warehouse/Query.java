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

    /** Gives the query as a derived table with the alias {@code t}. */
    public String from() {
        return "(" + body + "\n) t";
    }

    public Query select(String selectList) {
        return select(selectList, "");
    }

    public Query select(String selectList, String clauses) {
        return around("select " + selectList + " from " + from() + (clauses.isEmpty() ? "" : " " + clauses));
    }

    /** Gives a statement that contains {@link #body} or {@link #from} this query's prefix and suffix. */
    public Query around(String statement) {
        return new Query(prefix, statement, suffix);
    }

    public String sql() {
        return prefix + body + suffix;
    }
}
