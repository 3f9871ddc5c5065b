package io.smelter.control;

import io.smelter.warehouse.Session;

/** Gives out rising numbers from {@code etl.counters}. Taking one locks its row until the transaction ends. */
public final class Counters {
    private Counters() {}

    public static long next(Session session, String name) {
        session.execute("update etl.counters set last_value = last_value + 1 where name = ?", name);
        return session.number("select last_value from etl.counters where name = ?", name);
    }
}
