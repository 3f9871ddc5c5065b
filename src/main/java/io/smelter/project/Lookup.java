package io.smelter.project;

import io.smelter.sql.Names;
import io.smelter.sql.TableName;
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

    /** Gives the columns of this table that it reads. */
    public List<String> reads() {
        return Stream.concat(match.values().stream(), Stream.ofNullable(asOf)).toList();
    }

    /** Says whether {@code corrupt_when} reads this column. */
    public boolean corruptWhenReads(String name) {
        return corruptWhen != null && corruptWhen.text().names(name);
    }

    /**
     * Describes what its keys refer to, given the dimension's target. Keys that were found under another signature are
     * invalid.
     */
    public String signature(TableName dimensionTarget) {
        List<String> pairs = match.entrySet().stream()
                .map(pair -> Names.fold(pair.getKey() + " = " + pair.getValue()))
                .sorted()
                .toList();
        return dimensionTarget.key() + " " + pairs + (asOf == null ? "" : " as of " + Names.fold(asOf));
    }
}
