package io.smelter.source.draft;

import static io.smelter.sql.Names.quote;

import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.warehouse.Session;

/**
 * The result of trying a type on a column's values.
 *
 * @param rejected how many distinct values would be rejected
 * @param line where the first of them is
 * @param wholeDigits for numbers, the most digits before the decimal mark
 * @param scale for numbers, the most digits needed after it
 */
record TypeAttempt(DraftColumn column, long rejected, long line, int wholeDigits, int scale) {

    static TypeAttempt of(Session session, Batch typed, DraftColumn column) {
        String number = column.type().isNumber() ? "cast(abs(" + quote(column.name()) + ") as varchar)" : "''";
        String totals = ("count(%1$s), min(%2$s) filter (%1$s is not null), max(length(split_part(%3$s, '.', 1))),"
                        + " max(length(rtrim(split_part(%3$s, '.', 2), '0')))")
                .formatted(Trace.REASON, Trace.LINE, number);
        return session.first(
                        typed.traced().select(totals).sql(),
                        row -> new TypeAttempt(column, row.getLong(1), row.getLong(2), row.getInt(3), row.getInt(4)))
                .orElseThrow();
    }

    boolean fits() {
        return rejected == 0;
    }
}
