package io.smelter.sql.analysis;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import net.sf.jsqlparser.expression.Expression;

/**
 * A view, macro or function whose body is one query or one expression.
 *
 * @param names a function's parameters, or the names that a view gives its columns
 */
record RoutineBody(Kind kind, List<String> names, Expression tree) {
    enum Kind {
        VIEW,
        TABLE_FUNCTION,
        SCALAR_FUNCTION
    }

    static Optional<RoutineBody> ofView(SqlText query) {
        return of(Kind.VIEW, List.of(), query);
    }

    /** Reads a {@code create} statement. The parser knows neither macros nor the bodies of T-SQL's functions. */
    static Optional<RoutineBody> ofStatement(SqlText statement) {
        SqlText sql = statement.trimmed();
        List<Token> tokens = sql.tokens();
        int at = sql.is(1, "or") ? 3 : 1;
        // After "if not exists", the warehouse may hold an older body than this one.
        if (!sql.is(0, "create", "alter") || !sql.is(at, "view", "macro", "function") || sql.is(at + 1, "if")) {
            return Optional.empty();
        }
        boolean isView = sql.is(at, "view");
        at += sql.is(at + 2, ".") ? 4 : 2;
        List<String> names = new ArrayList<>();
        if (sql.is(at, "(")) {
            int close = sql.closing(at);
            for (int i = at + 1; i < close; i++) {
                Token token = tokens.get(i);
                if (token.depth() == 1 && sql.is(i - 1, "(", ",")) {
                    names.add((token.kind() == Token.Kind.PARAM ? "@" : "") + token.text());
                } else if (sql.is(i - 1, "=") && !isConstant(sql, i)) {
                    return Optional.empty();
                }
            }
            at = close + 1;
        }
        while (at < tokens.size() && !sql.is(at, "as", "begin", "return")) {
            at++;
        }
        if (sql.engine() == Engine.POSTGRES && !isView) {
            // Any other body is a string, in any language.
            return sql.is(at, "return") && !sql.names("default")
                    ? of(Kind.SCALAR_FUNCTION, names, sql.slice(at + 1, tokens.size()))
                    : Optional.empty();
        }
        at += sql.is(at, "as") ? 1 : 0;
        if (isView) {
            return of(Kind.VIEW, names, sql.slice(at, tokens.size()));
        } else if (sql.is(at, "table", "return")) {
            return of(Kind.TABLE_FUNCTION, names, sql.slice(at + 1, tokens.size()));
        }
        boolean isBlock = sql.is(at, "begin") && sql.is(at + 1, "return") && sql.is(tokens.size() - 1, "end");
        return of(
                Kind.SCALAR_FUNCTION,
                names,
                isBlock ? sql.slice(at + 2, tokens.size() - 1).trimmed() : sql.slice(at, tokens.size()));
    }

    /** Says whether a parameter's default, which starts at this token, is a single literal. */
    private static boolean isConstant(SqlText sql, int start) {
        return (sql.tokens().get(start).kind() == Token.Kind.LITERAL || sql.is(start, "null", "true", "false"))
                && sql.is(start + 1, ",", ")");
    }

    private static Optional<RoutineBody> of(Kind kind, List<String> names, SqlText body) {
        return SyntaxTrees.parse(body, kind != Kind.SCALAR_FUNCTION).map(tree -> new RoutineBody(kind, names, tree));
    }
}
