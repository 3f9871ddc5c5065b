package io.smelter.load.table;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Table;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;

/**
 * How a table's columns are told apart: exactly, except that under {@code compare: loose} letter case and trailing spaces
 * do not count in its key.
 */
public record KeyComparison(Table table, Dialect dialect, boolean loose) {

    static KeyComparison of(Table table, Dialect dialect) {
        return new KeyComparison(table, dialect, table.dimension().isLoose());
    }

    public boolean isLoose(Column column) {
        return loose && column.type().isText() && table.rules().isKey(column.name());
    }

    /** A condition that two values of the column, both of which the type holds, are the same. */
    public String equal(Column column, String indexed, String other, SqlType type) {
        return isLoose(column)
                ? dialect.loose(indexed, type) + " = " + dialect.loose(other, type)
                : dialect.equal(indexed, other, type);
    }

    /** What to group or partition by, so that the rows that are the same in these columns fall together. */
    public String grouping(List<Column> columns) {
        return columns.stream()
                .map(column -> isLoose(column)
                        ? dialect.loose(column.quoted(), column.type())
                        : Duplicates.grouping(List.of(column), dialect))
                .collect(joining(", "));
    }

    /** A select list of these columns for such a group, which may have several spellings. */
    public String values(List<Column> columns) {
        return columns.stream()
                .map(column -> isLoose(column) ? "min(%1$s) as %1$s".formatted(column.quoted()) : column.quoted())
                .collect(joining(", "));
    }

    /** The values of these columns that occur more than once. */
    public Query duplicates(Query rows, List<Column> columns) {
        return Duplicates.of(rows, values(columns), grouping(columns), dialect);
    }
}
