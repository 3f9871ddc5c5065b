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
 * @param mayBeReferenced false if it is known that no foreign key points at it
 */
public record StoredTable(
        TableName name,
        boolean isView,
        List<Column> columns,
        Set<String> notNull,
        @Nullable String identity,
        boolean mayBeReferenced) {

    /** Describes a table that has no constraints. */
    public static StoredTable plain(TableName name, List<Column> columns) {
        return new StoredTable(name, false, columns, Set.of(), null, false);
    }

    public Optional<Column> column(String columnName) {
        return Column.find(columns, columnName);
    }
}
