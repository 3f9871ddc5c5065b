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
 * Notes in one number which of a row's overwritten columns differ, so that an update can leave out those that differ in
 * no row. In a wide table several columns share a bit.
 */
record ChangedColumns(ColumnPolicies policies, List<Column> columns) {
    static final String COLUMN = Trace.PREFIX + "differences";

    /** What an int holds on both engines. */
    private static final int BITS = 30;

    /** Earlier versions are overwritten by comparing each, so a table that has them needs no notes. */
    ChangedColumns(Table table, ColumnPolicies policies) {
        this(policies, table.isVersioned() ? List.of() : policies.attributes(Scd.OVERWRITTEN, Scd.WITH_PREVIOUS));
    }

    private IntStream bits() {
        return IntStream.range(0, Math.min(BITS, columns.size()));
    }

    /** The number, for a row beside what came before it. */
    String ofRow() {
        return bits().mapToObj(bit -> " + "
                        + Conditions.choice(
                                Conditions.any(at(1 << bit).stream().map(policies::isChanged)), "" + (1 << bit), "0"))
                .collect(joining("", "0", ""));
    }

    /** An aggregate: the bits that any row has. */
    String ofAnyRow() {
        return bits().mapToObj(bit -> " + max(" + COLUMN + " & " + (1 << bit) + ")")
                .collect(joining("", "0", ""));
    }

    /** The columns that have these bits. */
    List<Column> at(int bits) {
        return IntStream.range(0, columns.size())
                .filter(i -> (bits & (1 << (i % BITS))) != 0)
                .mapToObj(columns::get)
                .toList();
    }
}
