package io.smelter.load;

import io.smelter.control.RowCounts;

/**
 * What writing a batch did.
 *
 * @param gained how many rows, or members, the table has that it did not have
 * @param lost how many it had and has no more, be they only flagged
 */
record Written(RowCounts counts, long gained, long lost) {

    static Written inserted(long rows, long cleared) {
        return new Written(RowCounts.inserted(rows), rows, cleared);
    }
}
