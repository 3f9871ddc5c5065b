package io.smelter.source.jdbc;

import io.smelter.sql.SqlType;

/**
 * Stands in a row for a value that its column's type cannot hold. The table's rules decide what becomes of the row.
 *
 * @param text the value as the source writes it
 * @param reason what a reject says of it; one of a few fixed phrases
 */
record InvalidValue(String text, String reason) {
    static final String NOT_FINITE = "is not a finite number";

    static InvalidValue doesNotFit(String text, SqlType type) {
        return new InvalidValue(text, "is not a number that fits " + type + " without rounding");
    }

    static InvalidValue notATimeOfDay(String text) {
        return new InvalidValue(text, "is not a time of day");
    }

    static InvalidValue yearOutOfRange(String text) {
        return new InvalidValue(text, "is not within the years 1 to 9999");
    }
}
