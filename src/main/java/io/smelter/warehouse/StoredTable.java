package io.smelter.warehouse;

import io.smelter.sql.TableName;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table or view as the warehouse has it.
 *
 * @param notNull the columns that refuse nulls
 * @param identity the column whose values the engine makes, if there is one
 */
public record StoredTable(
        TableName name,
        boolean isView,
        List<Column> columns,
        Set<String> notNull,
        @Nullable String identity) {

    public Optional<Column> column(String columnName) {
        return Column.find(columns, columnName);
    }
}
