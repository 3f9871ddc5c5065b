package io.smelter.source.convert;

import io.smelter.warehouse.Column;
import java.util.Optional;

/**
 * Finds typed values that DuckDB can hold and SQL Server cannot, such as infinity. Parsing text never gives them.
 *
 * @param condition DuckDB SQL that is true of such a value
 */
public record OutOfRangeValues(String condition, String reason) {
    public static Optional<OutOfRangeValues> of(Column column) {
        String value = column.quoted();
        return switch (column.type().kind()) {
            case REAL, DOUBLE ->
                Optional.of(new OutOfRangeValues("not isfinite(" + value + ")", "is not a finite number"));
            case DATE, TIMESTAMP, TIMESTAMPTZ ->
                Optional.of(new OutOfRangeValues(
                        "%1$s < '0001-01-01' or %1$s >= '10000-01-01'".formatted(value),
                        "is not within the years 1 to 9999"));
            case TIME -> Optional.of(new OutOfRangeValues(value + " >= '24:00:00'", "is not a time of day"));
            default -> Optional.empty();
        };
    }
}
