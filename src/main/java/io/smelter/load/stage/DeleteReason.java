package io.smelter.load.stage;

import io.smelter.source.Trace;
import io.smelter.warehouse.Query;

/** Why a staged row stands for a delete: the values of {@link Trace#DELETED} besides 1, which a change feed gives. */
public final class DeleteReason {

    /** It meets {@code deleted_when}. Only such a row has a time of its own. */
    public static final int FLAGGED = 2;
    /** It has changed so that {@code where} no longer holds, and a full load would not have it. */
    public static final int FILTERED_OUT = 3;

    private DeleteReason() {}

    /** A condition for the deletes that happen when they are loaded. */
    public static String hasNoEventTime(String deleted) {
        return "coalesce(" + deleted + ", " + FLAGGED + ") <> " + FLAGGED;
    }

    /** These rows, but for such deletes. */
    public static Query withEventTime(Query rows) {
        return rows.select("*", "where not (" + hasNoEventTime(Trace.DELETED) + ")");
    }

    /** A condition for the rows that {@code where} has let through. */
    public static String isNotFilteredOut() {
        return "coalesce(" + Trace.DELETED + ", 0) <> " + FILTERED_OUT;
    }
}
