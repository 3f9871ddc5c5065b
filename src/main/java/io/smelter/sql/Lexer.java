package io.smelter.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits SQL into tokens, so that nothing inside a comment or a string is taken for a name. It never fails. */
final class Lexer {
    private static final Pattern DOLLAR_QUOTE = Pattern.compile("\\$(?:[A-Za-z_]\\w*)?\\$");

    private final String sql;
    private final Engine engine;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private int line = 1;
    private int depth;

    private Lexer(String sql, Engine engine) {
        this.sql = sql;
        this.engine = engine;
    }

    static List<Token> tokens(String sql, Engine engine) {
        Lexer lexer = new Lexer(sql, engine);
        while (lexer.at < sql.length()) {
            lexer.next();
        }
        return List.copyOf(lexer.tokens);
    }

    private void next() {
        char c = sql.charAt(at);
        if (Character.isWhitespace(c)) {
            skipTo(at + 1);
        } else if (sql.startsWith("--", at)) {
            skipTo(endOf("\n", at));
        } else if (sql.startsWith("/*", at)) {
            skipTo(endOfComment());
        } else if (c == '\'') {
            add(Token.Kind.LITERAL, endOfQuoted('\''));
        } else if (c == '"') {
            addQuotedName('"');
        } else if (c == '[' && engine == Engine.SQLSERVER) {
            addQuotedName(']');
        } else if (c == '@' && at + 1 < sql.length() && startsWord(sql.charAt(at + 1))) {
            int end = endOfWord();
            add(Token.Kind.PARAM, sql.substring(at + 1, end), end);
        } else if (sql.startsWith("@@", at) || Character.isDigit(c)) {
            add(Token.Kind.LITERAL, endOfWord());
        } else if (engine != Engine.SQLSERVER && addDollarOrEscapeString()) {
            return;
        } else if (startsWord(c)) {
            int end = endOfWord();
            add(Token.Kind.WORD, engine.identifier(sql.substring(at, end)), end);
        } else {
            depth -= c == ')' ? 1 : 0;
            add(Token.Kind.SYMBOL, at + 1);
            depth += c == '(' ? 1 : 0;
        }
    }

    /** {@code $tag$…$tag$} and {@code e'…\'…'}. */
    private boolean addDollarOrEscapeString() {
        if (sql.charAt(at) == '$') {
            Matcher tag = DOLLAR_QUOTE.matcher(sql).region(at, sql.length());
            if (tag.lookingAt()) {
                add(Token.Kind.LITERAL, endOf(tag.group(), tag.end()));
                return true;
            }
        } else if (sql.regionMatches(true, at, "e'", 0, 2)) {
            int end = at + 2;
            while (end < sql.length() && sql.charAt(end) != '\'') {
                end += sql.charAt(end) == '\\' ? 2 : 1;
            }
            add(Token.Kind.LITERAL, Math.min(end + 1, sql.length()));
            return true;
        }
        return false;
    }

    private static boolean startsWord(char c) {
        return Character.isLetter(c) || c == '_' || c == '#';
    }

    private int endOfWord() {
        int end = at + 1;
        while (end < sql.length()
                && (Character.isLetterOrDigit(sql.charAt(end)) || "_#$@".indexOf(sql.charAt(end)) >= 0)) {
            end++;
        }
        return end;
    }

    private int endOf(String closer, int from) {
        int found = sql.indexOf(closer, from);
        return found < 0 ? sql.length() : found + closer.length();
    }

    private int endOfQuoted(char closer) {
        int end = endOf(String.valueOf(closer), at + 1);
        while (end < sql.length() && sql.charAt(end) == closer) {
            end = endOf(String.valueOf(closer), end + 1);
        }
        return end;
    }

    /** Block comments nest on every engine. */
    private int endOfComment() {
        int open = 0;
        int end = at;
        do {
            int change = sql.startsWith("/*", end) ? 1 : sql.startsWith("*/", end) ? -1 : 0;
            open += change;
            end += change == 0 ? 1 : 2;
        } while (open > 0 && end < sql.length());
        return end;
    }

    private void addQuotedName(char closer) {
        int end = endOfQuoted(closer);
        String inner = sql.substring(at + 1, Math.max(at + 1, end - 1));
        add(Token.Kind.QUOTED_NAME, inner.replace("" + closer + closer, String.valueOf(closer)), end);
    }

    private void add(Token.Kind kind, int end) {
        add(kind, sql.substring(at, end), end);
    }

    private void add(Token.Kind kind, String text, int end) {
        tokens.add(new Token(kind, text, at, end, line, depth));
        skipTo(end);
    }

    private void skipTo(int end) {
        for (; at < end; at++) {
            line += sql.charAt(at) == '\n' ? 1 : 0;
        }
    }
}
