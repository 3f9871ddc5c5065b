package io.smelter.load.lookup;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.Dimension;
import io.smelter.project.Table;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.Arrays;
import java.util.List;

/**
 * Fails the load if a value differs from a member's key only in letter case or trailing spaces. Only the dimension's
 * {@code compare} can say whether the two are the same, so the check applies where that is not stated.
 */
record LooseMatchCheck(Session session, Table table, LookupJoin join) {

    boolean applies() {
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
                throw join.failure(ErrorCode.AMBIGUOUS_LOOKUP.with(
                        "A lookup would match but for letter case or trailing spaces: '{}' finds no member of {}{}."
                                + " In {}, add compare: loose if such values are the same member, or compare: exact if they are not.",
                        safe(join.lookup().column()),
                        join.dimension().name(),
                        isMasked() ? Message.EMPTY : Message.of(" for {}", quoted(example)),
                        safe(join.dimension().place().file())));
            }
        }
    }

    private boolean isMasked() {
        return !table.rules().masks().isEmpty()
                || !join.dimension().rules().masks().isEmpty();
    }

    private static Message quoted(Object[] values) {
        return Message.join(
                ", ",
                Arrays.stream(values)
                        .map(value -> Message.of("'{}'", Values.format(value)))
                        .toList());
    }
}
