package io.smelter.source;

import io.smelter.sql.TypedValue;

/**
 * How far a source has been read, in the source's own terms, such as a log sequence number. A load stores it with its rows
 * and hands it back as {@link Range.Since}. Only the source's connector reads or compares it, and it may be of any length.
 *
 * @param type what the API shows as the watermark's type
 */
public record Position(String type, String text) {
    public static Position of(TypedValue value) {
        return new Position(value.type().toString(), value.toString());
    }
}
