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
public record WriteResult(RowCounts counts, long added, long removed, OptionalLong growth, boolean updated) {

    public static final WriteResult NOTHING = inserted(0, 0);

    public static WriteResult inserted(long rows, long cleared) {
        return new WriteResult(RowCounts.inserted(rows), rows, cleared, OptionalLong.of(rows - cleared), false);
    }

    public WriteResult plus(WriteResult other) {
        return new WriteResult(
                counts.plus(other.counts),
                added + other.added,
                removed + other.removed,
                growth.isPresent() && other.growth.isPresent()
                        ? OptionalLong.of(growth.getAsLong() + other.growth.getAsLong())
                        : OptionalLong.empty(),
                updated || other.updated);
    }
}
