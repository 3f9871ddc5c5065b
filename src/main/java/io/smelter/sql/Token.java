package io.smelter.sql;

import java.util.Arrays;

/**
 * A piece of SQL that is neither space nor comment.
 *
 * @param text a name without its quotes, a param without its {@code @}, or else the source text
 * @param depth how many parentheses are open around it
 */
public record Token(Kind kind, String text, int start, int end, int line, int depth) {
    public enum Kind {
        WORD,
        QUOTED_NAME,
        PARAM,
        LITERAL,
        SYMBOL
    }

    public boolean isName() {
        return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
    }

    /** Says whether this is the given keyword or symbol. */
    public boolean is(String keywordOrSymbol) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
    }

    public boolean isAny(String... keywordsOrSymbols) {
        return Arrays.stream(keywordsOrSymbols).anyMatch(this::is);
    }
}
