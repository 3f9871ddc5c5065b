package io.smelter.source.convert;

import static java.util.stream.Collectors.joining;

import io.smelter.project.ColumnRule;
import io.smelter.source.Trace;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;

/** Rejects a typed value that is missing, out of bounds or not among the allowed ones. */
final class ValueConstraints {
    private ValueConstraints() {}

    static void addRejections(ColumnConversion column, String typed, Dialect dialect, RejectMarker rejects) {
        String name = column.to().name();
        if (column.need() != ColumnConversion.Need.OPTIONAL) {
            String unlessDeleted =
                    column.need() == ColumnConversion.Need.KEY ? "" : " and " + Trace.DELETED + " is null";
            rejects.add(name, typed + " is null" + unlessDeleted, "is missing", "null");
        }
        if (column.rule() == null) {
            return;
        }
        ColumnRule.Constraints demands = column.rule().constraints();
        SqlType type = column.to().type();
        // A time on its way to another engine is still text.
        String value = type.hasTime() ? dialect.cast(typed, type) : typed;
        String shown = dialect.asText(value, type);
        if (demands.min() != null) {
            rejects.add(
                    name,
                    value + " < " + dialect.literal(column.value(demands.min())),
                    "is below the minimum of " + demands.min(),
                    shown);
        }
        if (demands.max() != null) {
            rejects.add(
                    name,
                    value + " > " + dialect.literal(column.value(demands.max())),
                    "is above the maximum of " + demands.max(),
                    shown);
        }
        if (!demands.allowed().isEmpty()) {
            String allowed = demands.allowed().stream()
                    .map(text -> "(" + dialect.equal(value, dialect.literal(column.value(text)), type) + ")")
                    .collect(joining(" or "));
            rejects.add(name, "not (" + allowed + ")", "is not one of " + Names.abridge(demands.allowed()), shown);
        }
    }
}
