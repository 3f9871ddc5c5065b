package io.smelter.source;

import io.smelter.control.state.IncrementalState;
import io.smelter.sql.TypedValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Further questions to a source that filters by the cursor itself, and so has sent only the rows of the ordinary range.
 * It holds the source's connection until it is closed.
 */
public interface CursorProbe extends AutoCloseable {

    /** A condition in standard SQL, written with a function that quotes a column's name as the source does. */
    interface Filter {
        String sql(UnaryOperator<String> quoting);
    }

    /** Only these of the source's columns, of the rows inside the bounds that pass the filter. */
    Batch columns(List<String> names, Bounds bounds, Optional<Filter> filter);

    /** Those of the rows inside the bounds. None if the source cannot compute them, or has more ranges than the limit. */
    Optional<Map<Long, KeyChecksums.Checksum>> keyChecksums(
            KeyChecksums checksums, List<String> key, Bounds bounds, int limit);

    /** The whole rows that have one of these cursor values, and perhaps others. */
    Batch rowsAt(List<TypedValue> values);

    /** The whole rows inside the bounds, and perhaps others. */
    Batch rowsWithin(Bounds bounds);

    /** The ranges, each with the checksum of the rows that the source has in it now. */
    List<IncrementalState.Gap> count(List<IncrementalState.Gap> ranges);

    /** Closing it again does nothing. */
    @Override
    void close();
}
