package io.smelter.load.merge;

import static java.util.stream.Collectors.joining;

import io.smelter.load.table.Conditions;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Records in a bit mask which of a row's overwritten columns differ, so that an update can leave out those that differ
 * in no row. In a wide table several columns share a bit.
 */
record ChangedColumns(ColumnPolicies policies, List<Column> columns) {
    static final String COLUMN = Trace.PREFIX + "differences";

    /** The number of bits that is safe in an int on every engine. */
    private static final int BITS = 30;

    /** Tracks no column of a table with versions, whose overwrite compares each version by itself. */
    ChangedColumns(Table table, ColumnPolicies policies) {
        this(policies, table.isVersioned() ? List.of() : policies.attributes(Scd.OVERWRITTEN, Scd.WITH_PREVIOUS));
    }

    private IntStream bits() {
        return IntStream.range(0, Math.min(BITS, columns.size()));
    }

    /** Gives SQL for the mask of a row that is joined to its previous row. */
    String ofRow() {
        return bits().mapToObj(bit -> " + "
                        + Conditions.choice(
                                Conditions.any(at(1 << bit).stream().map(policies::isChanged)), "" + (1 << bit), "0"))
                .collect(joining("", "0", ""));
    }

    /** Gives an aggregate for the bitwise or of all rows' masks. */
    String ofAnyRow() {
        return bits().mapToObj(bit -> " + max(" + COLUMN + " & " + (1 << bit) + ")")
                .collect(joining("", "0", ""));
    }

    /** Gives the columns that these bits stand for. */
    List<Column> at(int bits) {
        return IntStream.range(0, columns.size())
                .filter(i -> (bits & (1 << (i % BITS))) != 0)
                .mapToObj(columns::get)
                .toList();
    }
}
