package io.smelter.source;

import io.smelter.control.IncrementalState;
import io.smelter.sql.TypedValue;
import java.util.List;

/**
 * Further questions to a source that filters by the cursor itself, and so has sent only the rows of the ordinary range.
 * It holds the source's connection until it is closed.
 */
public interface CursorProbe extends AutoCloseable {

    /** Only these of the source's columns, of the rows inside the bounds. */
    Batch columns(List<String> names, Bounds bounds);

    /** The whole rows that have one of these cursor values, and perhaps others. */
    Batch rowsAt(List<TypedValue> values);

    /** The whole rows inside the bounds, and perhaps others. */
    Batch rowsWithin(Bounds bounds);

    /** The ranges, each with the checksum of the rows that the source has in it now. */
    List<IncrementalState.Gap> count(List<IncrementalState.Gap> ranges);

    @Override
    void close();
}
