package io.smelter.source.jdbc;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Trace;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Builds the query for a capture instance's changes. It reads the change table, because the instance's function lacks
 * {@code __$command_id}, which alone gives the order within a transaction.
 *
 * <p>A large column that an update did not change may be null in the update's row. Its value is then the one from before
 * the row's next change of that column or, if there is none, the table's present one. So for each large column a window
 * finds that next change. Without one, the query adds the present value. With one that shows a value before it, the query
 * marks the update as incomplete.
 *
 * @param identity the columns that identify a row of the source
 * @param ordinals each captured column's place in the update mask, by name
 */
record ChangeTable(
        String instance, String table, List<Column> columns, List<String> identity, Map<String, Integer> ordinals) {
    private static final String LSN = quote("__$start_lsn");
    private static final String OPERATION = quote("__$operation");
    private static final String ORDER = String.join(", ", LSN, quote("__$command_id"), quote("__$seqval"), OPERATION);
    private static final String PLACE = Trace.PREFIX + "place";

    static String name(String instance) {
        return "cdc." + quote(instance + "_CT");
    }

    /** Gives the places of the large columns among all. */
    List<Integer> large() {
        return IntStream.range(0, columns.size())
                .filter(i -> isLarge(columns.get(i)))
                .boxed()
                .toList();
    }

    private static boolean isLarge(Column column) {
        return column.type().equals(SqlType.TEXT)
                || column.nativeType().matches("image|varbinary|json|geography|geometry");
    }

    /**
     * Gives the query, whose params are the last position that was read and the last to read. Its columns are the commit's
     * position, the operation, whether the row is incomplete, the present value of each large column, and the row's values.
     */
    String sql() {
        String inRange = " from " + name(instance) + " c where " + LSN + " > ? and " + LSN + " <= ?";
        String start = "select c." + LSN + ", c." + OPERATION + ", ";
        String values = columns.stream().map(column -> "c." + column.quoted()).collect(joining(", "));
        if (large().isEmpty()) {
            return start + "0 as incomplete, " + values + inRange + " order by " + ORDER;
        }
        String numbered = "select c.*, row_number() over (order by " + ORDER + ") as " + PLACE + inRange;
        String withNext = "select c.*, " + eachLarge(this::nextChange, ", ") + " from (" + numbered + ") c";
        String incomplete = eachLarge(i -> "(" + isNullInUpdate(i) + " and c." + next(i) + " % 2 = 1)", " or ");
        String present = eachLarge(
                i -> "case when " + isNullInUpdate(i) + " and c." + next(i) + " is null then t."
                        + columns.get(i).quoted() + " end as present" + i,
                ", ");
        String sameRow = identity.stream()
                .map(name -> "t.%1$s = c.%1$s".formatted(quote(name)))
                .collect(joining(" and "));
        return start + "case when " + incomplete + " then 1 else 0 end as incomplete, " + present + ", " + values
                + " from (" + withNext + ") c left join " + table + " t on " + sameRow + " order by c." + PLACE;
    }

    /**
     * Finds the first change of a column from this row on, as twice its place, plus one if it has a value. An update that
     * sets the column to null finds itself. Inserts and deletes have every bit of the mask set.
     */
    private String nextChange(int index) {
        Column column = columns.get(index);
        return ("min(case when sys.fn_cdc_is_bit_set(%d, %s) = 1 then 2 * %s + case when %s is null then 0 else 1 end end)"
                        + " over (partition by %s order by %3$s desc rows unbounded preceding) as %s")
                .formatted(
                        ordinals.get(column.name()),
                        quote("__$update_mask"),
                        PLACE,
                        column.quoted(),
                        Names.quoteAll(identity),
                        next(index));
    }

    private String isNullInUpdate(int index) {
        return "c." + OPERATION + " = 4 and c." + columns.get(index).quoted() + " is null";
    }

    private static String next(int index) {
        return Trace.PREFIX + "next" + index;
    }

    private String eachLarge(Function<Integer, String> sql, String separator) {
        return large().stream().map(sql).collect(joining(separator));
    }
}
