package io.smelter.source.record;

import java.util.List;

/** What a reader makes of one record. */
public sealed interface FileRow {
    /** Its line, or where lines mean nothing, its number. */
    long place();

    record Valid(long place, List<Field> fields) implements FileRow {}

    /** Its {@code whole} is JSON. */
    record Rejected(long place, String reason, String whole) implements FileRow {}
}
