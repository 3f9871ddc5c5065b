package io.smelter.source.convert;

import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.Mask;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import org.jspecify.annotations.Nullable;

/**
 * What one column of a batch is to become.
 *
 * @param from the source's column
 * @param to the column as the warehouse would have it
 */
public record ColumnConversion(
        Column from, Column to, Need need, @Nullable ColumnRule rule) {
    private static final ColumnRule.TypeOptions AS_IT_IS =
            new ColumnRule.TypeOptions(null, null, null, null, null, false);

    public enum Need {
        OPTIONAL,
        /** In every row but a delete. */
        REQUIRED,
        KEY
    }

    /** Whether the value goes by way of its text: no cast between these types is both exact and the same everywhere. */
    boolean isRespelt() {
        return !family(from.type()).equals(family(to.type())) && !to.type().is(SqlType.Kind.OTHER);
    }

    private static String family(SqlType type) {
        if (type.isNumber() || type.is(SqlType.Kind.BOOLEAN)) {
            return "number";
        }
        return type.is(SqlType.Kind.DATE)
                ? SqlType.Kind.TIMESTAMP.name()
                : type.kind().name();
    }

    ColumnRule.TypeOptions reading() {
        return rule == null ? AS_IT_IS : rule.typeOptions();
    }

    public @Nullable Mask mask() {
        return rule == null ? null : rule.mask();
    }

    /** Whether the source's values may order otherwise than those that they become. */
    public boolean isRewritten() {
        return isRespelt() || (rule != null && rule.rewrites());
    }

    /** A value that the column's rules name. */
    TypedValue value(String text) {
        try {
            return TypedValue.parse(to.type().isText() ? SqlType.TEXT : to.type(), text);
        } catch (IllegalArgumentException e) {
            throw new Failure("In the rules of column '" + to.name() + "': " + e.getMessage(), e);
        }
    }

    ColumnConversion from(Column other) {
        return new ColumnConversion(other, to, need, rule);
    }

    ColumnConversion to(Column other) {
        return new ColumnConversion(from, other, need, rule);
    }
}
