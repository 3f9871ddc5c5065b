package io.smelter.control.history;

/**
 * What became of the rows that a step read. {@code read} is the sum of the next seven.
 *
 * @param missing the table's keys that a complete read lacked
 */
public record RowCounts(
        long read,
        long inserted,
        long updated,
        long unchanged,
        long deleted,
        long superseded,
        long filtered,
        long rejected,
        long missing) {
    public static final RowCounts NONE = new RowCounts(0, 0, 0, 0, 0, 0, 0, 0, 0);

    public static RowCounts inserted(long rows) {
        return new RowCounts(rows, rows, 0, 0, 0, 0, 0, 0, 0);
    }

    public static RowCounts missing(long keys) {
        return new RowCounts(0, 0, 0, 0, 0, 0, 0, 0, keys);
    }

    /** Counts rows that validation kept from being written. */
    public static RowCounts notAccepted(long superseded, long filtered, long rejected) {
        return new RowCounts(superseded + filtered + rejected, 0, 0, 0, 0, superseded, filtered, rejected, 0);
    }

    public RowCounts plus(RowCounts other) {
        return new RowCounts(
                read + other.read,
                inserted + other.inserted,
                updated + other.updated,
                unchanged + other.unchanged,
                deleted + other.deleted,
                superseded + other.superseded,
                filtered + other.filtered,
                rejected + other.rejected,
                missing + other.missing);
    }
}
