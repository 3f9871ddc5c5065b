package io.smelter.control.state;

import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an incremental table remembers besides its watermark. Times are in milliseconds since 1970.
 *
 * @param readInFullAt when it last read everything, which ends the effect of earlier moves of its watermark
 * @param reconciledAt when it last compared itself with its whole source
 * @param reconciledIn the load that did so
 * @param files a hash of the source's files at that load
 * @param params a hash of the params that picked its rows; absent if that is not on record
 * @param hasRejects whether {@link KnownRejects} has rows of it
 * @param gaps the ranges of a number cursor into which a row may still commit, lowest first
 */
public record IncrementalState(
        long readInFullAt,
        long reconciledAt,
        long reconciledIn,
        String files,
        @Nullable String params,
        boolean hasRejects,
        List<Gap> gaps) {

    public static final IncrementalState NONE = new IncrementalState(0, 0, 0, "", null, false, List.of());

    public IncrementalState withRejects(boolean any) {
        return new IncrementalState(readInFullAt, reconciledAt, reconciledIn, files, params, any, gaps);
    }

    /**
     * A range of numbers, with a checksum of the rows that the source had in it.
     *
     * @param from inclusive; absent if it has no lower end
     * @param to exclusive
     * @param sum of those rows' cursor values
     */
    public record Gap(@Nullable BigDecimal from, BigDecimal to, long rows, BigDecimal sum, long seenAt) {}
}
