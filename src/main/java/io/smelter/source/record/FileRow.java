package io.smelter.source.record;

import java.util.List;

/** One record as a reader gives it: valid, or rejected. */
public sealed interface FileRow {
    /** Gives the record's line, or its number in a format where lines mean nothing. */
    long place();

    record Valid(long place, List<Field> fields) implements FileRow {}

    /** A rejected record; {@code whole} is all of it, as JSON. */
    record Rejected(long place, String reason, String whole) implements FileRow {}
}
