package io.smelter.project;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A column that holds the surrogate key of a dimension's member.
 *
 * @param match this table's column for each of the dimension's
 * @param asOf the column whose time picks the version; without one, it is the latest
 */
public record Lookup(
        String column,
        Table.Reference dimension,
        Map<String, String> match,
        @Nullable String asOf,
        @Nullable UserSql corruptWhen,
        @Nullable Scd scd) {

    /** The columns of this table that it reads. */
    public List<String> reads() {
        return Stream.concat(match.values().stream(), Stream.ofNullable(asOf)).toList();
    }
}
