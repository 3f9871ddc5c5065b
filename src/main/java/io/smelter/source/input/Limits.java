package io.smelter.source.input;

import io.smelter.error.ErrorCode;

/** The limits on a file. Each is far above ordinary use, and keeps a wrong file from filling memory or disk. */
public final class Limits {
    public static final int COLUMNS = 1000;
    public static final int RECORD_CHARS = 8_000_000;

    private static final long ALWAYS_UNPACKED = 100_000_000;
    private static final long MAX_RATIO = 250;
    private static final long MAX_UNPACKED = 100_000_000_000L;

    private Limits() {}

    /** Fails if a compressed file has unpacked to so many bytes that it could be a zip bomb. */
    public static void requireUnpackable(DataFile file, long packed, long unpacked) {
        if (unpacked > Math.min(ALWAYS_UNPACKED + MAX_RATIO * packed, MAX_UNPACKED)) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The file unpacks to more than the limit: 100 MB plus 250 times its own size, and 100 GB at most."
                            + " Split it, or load it unpacked.");
        }
    }
}
