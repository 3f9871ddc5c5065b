package io.smelter.project;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names of the columns that say whether and when a row is valid: {@code system_columns}.
 *
 * @param isCurrent absent for a table in which the current version is the one that ends in the year 9999
 */
public record ValidityColumns(
        String validFrom, String validTo, @Nullable String isCurrent, String isDeleted) {
    public static final ValidityColumns DEFAULT =
            new ValidityColumns("_valid_from", "_valid_to", "_is_current", "_is_deleted");

    public List<String> names() {
        return Stream.of(validFrom, validTo, isCurrent, isDeleted)
                .filter(Objects::nonNull)
                .toList();
    }
}
