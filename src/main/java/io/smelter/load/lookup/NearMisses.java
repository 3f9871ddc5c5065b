package io.smelter.load.lookup;

import io.smelter.project.Dimension;
import io.smelter.project.Table;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Finds values that would match a member but for letter case or trailing spaces. Whether they are that member only the
 * dimension's {@code compare} can say, so without one the load stops to ask.
 */
record NearMisses(Session session, Table table, LookupJoin join) {

    boolean arePossible() {
        return join.dimension().dimension().compare() == Dimension.Compare.UNSTATED
                && join.values().stream().anyMatch(column -> column.type().isText());
    }

    /** @param unknown rows that found no member, with the columns that they match on */
    void requireNone(Query unknown) {
        List<Column> values = join.values();
        Query missed = unknown.select(
                Column.list(values), "where " + join.hasMember("t", true) + " and not " + join.hasMember("t", false));
        try (Rows found = session.stream(
                missed.around(session.dialect().first(1, "*", missed.from())).sql())) {
            Object[] example = found.next();
            if (example != null) {
                throw join.failure(
                        ("A lookup would match but for letter case or trailing spaces: '%s' finds no member of %s%s."
                                        + " In %s, add compare: loose if such values are the same member, or compare: exact if they are not.")
                                .formatted(
                                        join.lookup().column(),
                                        join.dimension().name(),
                                        isMasked() ? "" : " for " + quoted(example),
                                        join.dimension().place().file()));
            }
        }
    }

    private boolean isMasked() {
        return !table.rules().masks().isEmpty()
                || !join.dimension().rules().masks().isEmpty();
    }

    private static String quoted(Object[] values) {
        return Arrays.stream(values)
                .map(value -> "'" + Values.format(value) + "'")
                .collect(Collectors.joining(", "));
    }
}
