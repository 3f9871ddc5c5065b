package io.smelter.project;

import io.smelter.sql.Names;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What decides each row's values, and whether it is written, filtered, superseded or rejected. */
public record Rules(
        List<ColumnRule> columns,
        List<String> key,
        @Nullable String latestBy,
        @Nullable UserSql where) {

    public Optional<ColumnRule> column(String name) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public boolean isKey(String column) {
        return Names.contains(key, column);
    }
}
