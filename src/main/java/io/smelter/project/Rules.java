package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.HashMap;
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

    /**
     * Numbers each {@code from} that differs from an earlier one only in letter case: {@code t}, {@code T (2)}. A batch's
     * columns ignore letter case, so a source that tells such names apart gives its columns these.
     */
    public Rules withDistinctSources() {
        Map<String, List<String>> alike = new HashMap<>();
        List<ColumnRule> distinct = new ArrayList<>();
        for (ColumnRule column : columns) {
            List<String> written = alike.computeIfAbsent(fold(column.from()), any -> new ArrayList<>());
            if (!written.contains(column.from())) {
                written.add(column.from());
            }
            int number = written.indexOf(column.from()) + 1;
            distinct.add(
                    number == 1 || column.isFileName() ? column : column.withFrom(column.from() + " (" + number + ")"));
        }
        return new Rules(distinct, retired, key, latestBy, where, rejectWhen);
    }

    /** Gives the signature of each mask, by its column in lower case. */
    public Map<String, String> masks() {
        return columns.stream()
                .filter(column -> column.mask() != null)
                .collect(Collectors.toMap(column -> fold(column.name()), ColumnRule::maskSignature));
    }
}
