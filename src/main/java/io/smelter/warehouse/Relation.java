package io.smelter.warehouse;

import java.util.List;

/** Rows that a session can select, and their columns. */
public record Relation(Session session, Query query, List<Column> columns) {

    public Relation with(Query otherQuery, List<Column> otherColumns) {
        return new Relation(session, otherQuery, otherColumns);
    }

    public Rows stream() {
        return session.stream(query.select(Column.list(columns)).sql());
    }
}
