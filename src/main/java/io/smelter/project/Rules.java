package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What decides each row's values, and whether it is written, filtered, superseded or rejected.
 *
 * @param retired columns that the source may lack
 * @param rejectWhen conditions, by the reason that each gives
 */
public record Rules(
        List<ColumnRule> columns,
        List<String> retired,
        List<String> key,
        @Nullable String latestBy,
        @Nullable UserSql where,
        Map<String, UserSql> rejectWhen) {

    public Optional<ColumnRule> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public boolean isKey(String column) {
        return Names.contains(key, column);
    }

    public boolean isRetired(String column) {
        return Names.contains(retired, column);
    }

    public boolean isStored(String column) {
        return column(column).map(ColumnRule::store).orElse(true);
    }

    /** Gives the source's name for one of the table's columns. */
    public String sourceName(String column) {
        return column(column).map(ColumnRule::from).orElse(column);
    }

    /** Gives the signature of each mask, by its column in lower case. */
    public Map<String, String> masks() {
        return columns.stream()
                .filter(column -> column.mask() != null)
                .collect(Collectors.toMap(column -> fold(column.name()), ColumnRule::maskSignature));
    }
}
