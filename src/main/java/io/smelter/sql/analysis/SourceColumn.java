package io.smelter.sql.analysis;

import io.smelter.sql.Names;
import io.smelter.sql.TableName;

/** A column of one of the project's tables. Its name is kept in lower case. */
public record SourceColumn(TableName table, String column) {
    public SourceColumn {
        column = Names.fold(column);
    }

    @Override
    public String toString() {
        return table + "." + column;
    }
}
