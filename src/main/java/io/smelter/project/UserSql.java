package io.smelter.project;

import io.smelter.error.Place;
import io.smelter.sql.SqlText;
import io.smelter.sql.Token;
import java.util.List;
import java.util.stream.Stream;

/** A piece of SQL from a project file, and where it starts. */
public record UserSql(SqlText text, Place place) {
    /** Gives the places that keep it from being a single select. */
    public List<Place> whereNotOneQuery() {
        List<Token> tokens = text.tokens();
        Stream<Integer> start = text.isQuery()
                ? Stream.empty()
                : Stream.of(tokens.isEmpty() ? 1 : tokens.get(0).line());
        return Stream.concat(
                        start,
                        tokens.stream().filter(token -> token.is(";")).limit(1).map(Token::line))
                .map(place::lineOfText)
                .toList();
    }

    @Override
    public String toString() {
        return text.essence();
    }
}
