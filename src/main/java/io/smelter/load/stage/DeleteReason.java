package io.smelter.load.stage;

import io.smelter.source.Trace;
import io.smelter.warehouse.Query;

/** The reasons why a staged row is a delete, as values of {@link Trace#DELETED}. A change feed's own deletes have 1. */
public final class DeleteReason {

    /** The row meets {@code deleted_when}. It is the only kind of delete that has an event time. */
    public static final int FLAGGED = 2;
    /** The row has changed so that it no longer meets {@code where}, and a full load would leave it out. */
    public static final int FILTERED_OUT = 3;

    private DeleteReason() {}

    /** Gives a condition for the deletes that have no event time, and so take effect when they are loaded. */
    public static String hasNoEventTime(String deleted) {
        return "coalesce(" + deleted + ", " + FLAGGED + ") <> " + FLAGGED;
    }

    /** Leaves out the deletes that have no event time. */
    public static Query withEventTime(Query rows) {
        return rows.select("*", "where not (" + hasNoEventTime(Trace.DELETED) + ")");
    }

    /** Gives a condition that a row is not a {@link #FILTERED_OUT} delete. */
    public static String isNotFilteredOut() {
        return "coalesce(" + Trace.DELETED + ", 0) <> " + FILTERED_OUT;
    }
}
