package io.smelter.source.csv;

/**
 * A record under the header that DuckDB cannot be trusted with: one that is ragged or blank, spans lines, has stray
 * quotes, or may repeat the header.
 *
 * @param start its first byte's place in the file
 */
record OddRecord(long start, long lines) {
    /** A file with more is left to Java whole. */
    static final int MOST = 200_000;
}
