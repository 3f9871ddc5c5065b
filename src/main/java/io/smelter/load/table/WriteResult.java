package io.smelter.load.table;

import io.smelter.control.history.RowCounts;
import java.util.OptionalLong;

/**
 * What writing a batch did.
 *
 * @param added how many rows, or members, are new to the table
 * @param removed how many were deleted, or flagged as deleted
 * @param growth how many more rows are stored, including versions and flagged rows; empty if the counts do not tell
 * @param updated whether a stored row changed. That includes a row whose {@code changed_at} alone moved, which the
 *     counts call unchanged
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
