package io.smelter.source.draft;

import static io.smelter.sql.Names.quote;

import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.warehouse.Session;

/**
 * What came of giving a column's values a type.
 *
 * @param misfits how many distinct values would be rejected
 * @param line where the first of them is
 * @param wholeDigits of numbers, the most that one has before its decimal mark
 * @param scale the most that one needs after it
 */
record Trial(DraftColumn column, long misfits, long line, int wholeDigits, int scale) {

    static Trial of(Session session, Batch typed, DraftColumn column) {
        String number = column.type().isNumber() ? "cast(abs(" + quote(column.name()) + ") as varchar)" : "''";
        String totals = ("count(%1$s), min(%2$s) filter (%1$s is not null), max(length(split_part(%3$s, '.', 1))),"
                        + " max(length(rtrim(split_part(%3$s, '.', 2), '0')))")
                .formatted(Trace.REASON, Trace.LINE, number);
        return session.first(
                        typed.traced().select(totals).sql(),
                        row -> new Trial(column, row.getLong(1), row.getLong(2), row.getInt(3), row.getInt(4)))
                .orElseThrow();
    }

    boolean fits() {
        return misfits == 0;
    }
}
