package io.smelter.control;

import io.smelter.warehouse.Session;

/** Numbers that only rise. Taking one locks its row until the transaction ends. */
final class Counters {
    private Counters() {}

    static long next(Session session, String name) {
        return take(session, name, 1);
    }

    /** The first of so many in a row. */
    static long take(Session session, String name, int count) {
        session.execute("update etl.counters set last_value = last_value + ? where name = ?", count, name);
        return session.number("select last_value from etl.counters where name = ?", name) - count + 1;
    }
}
