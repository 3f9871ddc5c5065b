package io.smelter.testing;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Counts the names and constants of a statement's largest expression, with each alias of a derived table replaced by its
 * definition. SQL Server refuses more than {@link #LIMIT} with error 8632. This counts high: it includes types and
 * functions, columns that nothing reads, and each clause after {@code from} as one expression.
 */
public final class ExpandedSize {
    public static final int LIMIT = 65_535;

    private static final Set<String> KEYWORDS =
            Set.of("case", "when", "then", "else", "end", "is", "not", "and", "or", "as", "in", "cast", "collate");

    private final SqlText sql;
    private long largest;

    private ExpandedSize(SqlText sql) {
        this.sql = sql;
    }

    public static long of(String statement) {
        ExpandedSize size = new ExpandedSize(new SqlText(statement, Engine.SQLSERVER));
        size.columnsOf(0, size.sql.tokens().size());
        return size.largest;
    }

    /** Gives the size of each column that the statement between these tokens selects or reads. */
    private Map<String, Long> columnsOf(int start, int end) {
        Map<String, Long> sources = new HashMap<>();
        List<List<Token>> expressions = new ArrayList<>(List.of(new ArrayList<>()));
        for (int i = start; i < end; i++) {
            if (sql.is(i, "(") && sql.is(i + 1, "select") && sql.is(i - 1, "from", "join", ",", "apply")) {
                int close = sql.closing(i);
                columnsOf(i + 1, close).forEach((name, size) -> sources.merge(name, size, Math::max));
                i = close;
            } else if (sql.tokens().get(i).depth() == sql.tokens().get(start).depth()
                    && sql.is(i, "select", ",", "from", "where", "on", "union")) {
                expressions.add(new ArrayList<>());
            } else {
                expressions.get(expressions.size() - 1).add(sql.tokens().get(i));
            }
        }
        Map<String, Long> columns = new HashMap<>(sources);
        for (List<Token> expression : expressions) {
            int length = expression.size();
            boolean hasAlias = length > 2
                    && expression.get(length - 2).is("as")
                    && expression.get(length - 1).isName();
            long size = expression.subList(0, hasAlias ? length - 2 : length).stream()
                    .filter(token -> token.kind() != Token.Kind.SYMBOL && !KEYWORDS.contains(token.text()))
                    .mapToLong(token -> sources.getOrDefault(token.text(), 1L))
                    .sum();
            largest = Math.max(largest, size);
            if (hasAlias) {
                columns.put(expression.get(length - 1).text(), size);
            }
        }
        return columns;
    }
}
