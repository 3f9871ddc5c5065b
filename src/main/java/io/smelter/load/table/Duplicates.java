package io.smelter.load.table;

import static java.util.stream.Collectors.joining;

import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;
import java.util.stream.Stream;

/** Finds values that occur more than once, compared exactly. */
public final class Duplicates {
    static final String COUNT = "occurrences";

    private Duplicates() {}

    /** Selects the duplicate values of these columns, with how often each occurs. */
    public static Query of(Query rows, List<Column> columns, Dialect dialect) {
        String values = columns.stream()
                .map(column -> dialect.groupable(column) + " as " + column.quoted())
                .collect(joining(", "));
        return of(rows, values, grouping(columns, dialect), dialect);
    }

    /** Selects the duplicates under any grouping. {@code values} is a select list that suits the grouping. */
    public static Query of(Query rows, String values, String grouping, Dialect dialect) {
        return rows.select(
                values + ", " + dialect.count() + " as " + COUNT,
                "group by " + grouping + " having " + dialect.count() + " > 1");
    }

    /** Gives the expressions to group or partition by, so that only identical values share a group. */
    public static String grouping(List<Column> columns, Dialect dialect) {
        return columns.stream()
                .flatMap(column -> Stream.concat(
                        Stream.of(dialect.groupable(column)), dialect.exact(column.quoted(), column.type()).stream()))
                .distinct()
                .collect(joining(", "));
    }
}
