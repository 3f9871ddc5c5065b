package io.smelter.source;

import io.smelter.control.state.IncrementalState;
import io.smelter.sql.TypedValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Asks further questions of a source that filters by the cursor itself, and so has sent only the rows of the ordinary
 * range. It holds the source's connection until it is closed.
 */
public interface CursorProbe extends AutoCloseable {

    /** A condition in standard SQL, written with a function that quotes a column's name as the source does. */
    interface Filter {
        String sql(UnaryOperator<String> quoting);
    }

    /** Reads only these columns, of the rows inside the bounds that pass the filter. */
    Batch columns(List<String> names, Bounds bounds, Optional<Filter> filter);

    /**
     * Gives the key checksums of the rows inside the bounds; nothing if the source cannot compute them, or has more
     * ranges than the limit.
     */
    Optional<Map<Long, KeyChecksums.Checksum>> keyChecksums(
            KeyChecksums checksums, List<String> key, Bounds bounds, int limit);

    /** Reads the rows that have one of these cursor values, and perhaps others. */
    Batch rowsAt(List<TypedValue> values);

    /** Reads the rows inside the bounds, and perhaps others. */
    Batch rowsWithin(Bounds bounds);

    /** Gives each range with the checksum of the rows that the source has in it now. */
    List<IncrementalState.Gap> count(List<IncrementalState.Gap> ranges);

    /** Closing it again does nothing. */
    @Override
    void close();
}
