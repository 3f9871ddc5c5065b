package io.smelter.control.history;

import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The runs with an id from the first up to, and not including, the second. */
record RunRange(long from, long before) {
    private static final int RECENT_PAGES = 4;

    @FunctionalInterface
    interface Search<T> {
        /** Finds at most {@code limit} results, newest first. */
        List<T> in(RunRange range, int limit);
    }

    /**
     * Searches the recent runs, and the rest only if those do not fill the page. DuckDB has no index to read backwards, and
     * would sort the whole history for its newest rows.
     */
    static <T> List<T> newestFirst(Session session, @Nullable Long before, int limit, Search<T> search) {
        long end = before != null ? before : session.number("select coalesce(max(id), 0) + 1 from etl.runs");
        long recent = end - (long) RECENT_PAGES * limit;
        List<T> found = new ArrayList<>(search.in(new RunRange(recent, end), limit));
        if (found.size() < limit && recent > 1) {
            found.addAll(search.in(new RunRange(1, recent), limit - found.size()));
        }
        return found;
    }

    /** Gives an SQL condition that a column of run ids is in this range. */
    String contains(String column) {
        return column + " >= " + from + " and " + column + " < " + before;
    }
}
