package io.smelter.sql.analysis;

import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import org.jspecify.annotations.Nullable;

/**
 * Parses SQL with JSqlParser, and opens up its nodes. They are read by reflection, so that a clause that the analysis has
 * never heard of, or that a later version of the parser adds, is noticed and not passed over.
 */
final class SyntaxTrees {
    /** The parser backtracks, which can take exponential time on nested SQL. */
    private static final int SECONDS_TO_PARSE = 3;

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> each = type; each.getName().startsWith("net.sf.jsqlparser."); each = each.getSuperclass()) {
                for (Field field : each.getDeclaredFields()) {
                    if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
            }
            return List.copyOf(fields);
        }
    };

    private SyntaxTrees() {}

    /** Parses a query or an expression, and gives nothing unless the parser reads all of it. */
    static Optional<Expression> parse(SqlText sql, boolean isQuery) {
        String text = normalized(sql);
        // The grammar's full lookahead is the slow one, and few queries need it.
        return parse(text, isQuery, false).or(() -> parse(text, isQuery, true));
    }

    private static Optional<Expression> parse(String text, boolean isQuery, boolean fullLookahead) {
        CCJSqlParser parser = new CCJSqlParser(new StringProvider(text + " ")).withAllowComplexParsing(fullLookahead);
        // The parser's own time-out starts a thread for each statement; this one shares the JDK's timer.
        CompletableFuture<Boolean> timedOut =
                new CompletableFuture<Boolean>().completeOnTimeout(true, SECONDS_TO_PARSE, TimeUnit.SECONDS);
        var unused = timedOut.thenAccept(late -> parser.interrupted = late);
        try {
            Expression tree = isQuery ? parser.Select() : parser.Expression();
            boolean isWhole = parser.getNextToken().kind == CCJSqlParserConstants.EOF;
            return isWhole && !parser.interrupted ? Optional.of(tree) : Optional.empty();
        } catch (ParseException | RuntimeException e) {
            return Optional.empty();
        } finally {
            timedOut.complete(false);
        }
    }

    /**
     * Rewrites the tokens of Smelter's lexer in a form that the parser cannot misread. By itself the parser would read
     * DuckDB's {@code //} as a comment, and end nested comments and escaped strings at the wrong place.
     */
    private static String normalized(SqlText sql) {
        StringBuilder text = new StringBuilder();
        int end = 0;
        for (Token token : sql.tokens()) {
            boolean isJoined = token.start() == end && !text.isEmpty();
            end = token.end();
            if (isJoined && token.isAny("/", "*") && token.text().charAt(0) == text.charAt(text.length() - 1)) {
                continue;
            }
            text.append(isJoined ? "" : " ")
                    .append(
                            switch (token.kind()) {
                                case QUOTED_NAME -> Names.quote(token.text());
                                case PARAM -> "@" + token.text();
                                case LITERAL -> token.text().matches("[\\d@].*") ? token.text() : "'text'";
                                case WORD, SYMBOL -> token.text();
                            });
        }
        return text.toString();
    }

    /** Removes the quotes from a name in the tree. */
    static String unquoted(String name) {
        return name.startsWith("\"") ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
    }

    /** Gives the values of all the fields that are set in a node. */
    static List<Object> parts(Object node) {
        return FIELDS.get(node.getClass()).stream()
                .flatMap(field -> Optional.ofNullable(valueIfSet(field, node)).stream())
                .toList();
    }

    /** Gives the name of a field that is set in the node and is none of those given. */
    static Optional<String> partBeyond(Object node, Set<String> understood) {
        return FIELDS.get(node.getClass()).stream()
                .filter(field -> !understood.contains(field.getName()) && valueIfSet(field, node) != null)
                .map(Field::getName)
                .findFirst();
    }

    private static @Nullable Object valueIfSet(Field field, Object node) {
        try {
            Object value = field.get(node);
            boolean isUnset = Boolean.FALSE.equals(value)
                    || Integer.valueOf(0).equals(value)
                    || (value instanceof Collection<?> list && list.isEmpty())
                    || (value instanceof Enum<?> choice && choice.name().equals("NONE"));
            return isUnset ? null : value;
        } catch (IllegalAccessException e) {
            throw new IllegalStateException("The field was made accessible", e);
        }
    }
}
