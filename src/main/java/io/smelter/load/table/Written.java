package io.smelter.load.table;

import io.smelter.control.history.RowCounts;
import java.util.OptionalLong;

/**
 * What writing a batch did.
 *
 * @param gained how many rows, or members, the table has that it did not have
 * @param lost how many it had and has no more, be they only flagged
 * @param growth how many more rows are stored, versions and flagged ones included, if the counts tell
 * @param updated whether a stored row got other values. One whose {@code changed_at} alone moved did, though the counts
 *     call it unchanged
 */
public record Written(RowCounts counts, long gained, long lost, OptionalLong growth, boolean updated) {

    public static final Written NOTHING = inserted(0, 0);

    public static Written inserted(long rows, long cleared) {
        return new Written(RowCounts.inserted(rows), rows, cleared, OptionalLong.of(rows - cleared), false);
    }

    public Written plus(Written other) {
        return new Written(
                counts.plus(other.counts),
                gained + other.gained,
                lost + other.lost,
                growth.isPresent() && other.growth.isPresent()
                        ? OptionalLong.of(growth.getAsLong() + other.growth.getAsLong())
                        : OptionalLong.empty(),
                updated || other.updated);
    }
}
