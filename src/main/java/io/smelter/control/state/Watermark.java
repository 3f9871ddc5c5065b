package io.smelter.control.state;

import io.smelter.sql.TypedValue;

/**
 * How far a table's source has been read.
 *
 * @param cursor what it is a position of: a column, or a change feed
 *
 */
public record Watermark(String cursor, String type, String value) {

    public static Watermark of(String cursor, TypedValue position) {
        return new Watermark(cursor, position.type().toString(), position.toString());
    }
}
