package io.smelter.control.state;

import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;

/**
 * Reads and writes {@code etl.known_rejects}, the rows that a cursor table has rejected, so that each counts toward its
 * limit once.
 */
public record KnownRejects(Session session, TableName target) {

    /**
     * Gives a condition that the row with this identity, which is an SQL expression, was rejected before. The table is
     * in a subquery of its own, since Citus sends only such to its workers.
     */
    public String includes(String identity) {
        return "exists (select 1 from (select * from etl.known_rejects) k where k.target = " + targetLiteral() + " and "
                + session.dialect().equal("k.row_identity", identity, SqlType.TEXT) + ")";
    }

    /** Adds the identities that are new. The query gives them as {@code row_identity}. */
    public void add(Query identities) {
        session.execute(identities
                .around("insert into etl.known_rejects (target, row_identity) select " + targetLiteral()
                        + ", t.row_identity from " + identities.from() + " where not " + includes("t.row_identity"))
                .sql());
    }

    public void forget() {
        session.execute("delete from etl.known_rejects where target = ?", target.key());
    }

    private String targetLiteral() {
        return session.dialect().text(target.key());
    }
}
