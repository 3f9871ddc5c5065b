package io.smelter.load.table;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Table;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;

/**
 * Compares a table's columns in SQL. The comparison is exact, except that under {@code compare: loose} the key ignores
 * letter case and trailing spaces.
 */
public record KeyComparison(Table table, Dialect dialect, boolean loose) {

    static KeyComparison of(Table table, Dialect dialect) {
        return new KeyComparison(table, dialect, table.dimension().isLoose());
    }

    public boolean isLoose(Column column) {
        return loose && column.type().isText() && table.rules().isKey(column.name());
    }

    /** Gives a condition that two values of the column are equal. Both must fit the type. */
    public String equal(Column column, String indexed, String other, SqlType type) {
        return isLoose(column)
                ? dialect.loose(indexed, type) + " = " + dialect.loose(other, type)
                : dialect.equal(indexed, other, type);
    }

    /** Gives the expressions to group or partition by, so that rows that are equal in these columns share a group. */
    public String grouping(List<Column> columns) {
        return columns.stream()
                .map(column -> isLoose(column)
                        ? dialect.loose(column.quoted(), column.type())
                        : Duplicates.grouping(List.of(column), dialect))
                .collect(joining(", "));
    }

    /** Gives a select list of these columns for such a group. Of the variants of a loose key, it takes the lowest. */
    public String values(List<Column> columns) {
        return columns.stream()
                .map(column -> isLoose(column) ? "min(%1$s) as %1$s".formatted(column.quoted()) : column.quoted())
                .collect(joining(", "));
    }

    /** Selects the values of these columns that occur more than once. */
    public Query duplicates(Query rows, List<Column> columns) {
        return Duplicates.of(rows, values(columns), grouping(columns), dialect);
    }
}
