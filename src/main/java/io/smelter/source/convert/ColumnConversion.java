package io.smelter.source.convert;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ColumnRule;
import io.smelter.project.Mask;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import org.jspecify.annotations.Nullable;

/**
 * Says how one column of a batch is converted.
 *
 * @param from the source's column
 * @param to the column as the warehouse would have it
 */
public record ColumnConversion(
        Column from, Column to, Need need, @Nullable ColumnRule rule) {
    private static final ColumnRule.TypeOptions NO_RULES =
            new ColumnRule.TypeOptions(null, null, null, null, null, false);

    public enum Need {
        OPTIONAL,
        /** Must have a value in every row except a delete. */
        REQUIRED,
        KEY
    }

    /** Says whether the value is converted through text, because no direct cast is exact on every engine. */
    boolean goesThroughText() {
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
        return rule == null ? NO_RULES : rule.typeOptions();
    }

    public @Nullable Mask mask() {
        return rule == null ? null : rule.mask();
    }

    /** Says whether the converted values may sort differently from those of the source. */
    public boolean isRewritten() {
        return goesThroughText() || (rule != null && rule.rewrites());
    }

    /** Parses a literal from the column's rules as the column's type. */
    TypedValue value(String text) {
        try {
            return TypedValue.parse(to.type().isText() ? SqlType.TEXT : to.type(), text);
        } catch (IllegalArgumentException e) {

            throw new Failure(
                    ErrorCode.INVALID_PROJECT.with("In the rules of column '{}': {}", safe(to.name()), e.getMessage()),
                    e);
        }
    }

    ColumnConversion from(Column other) {
        return new ColumnConversion(other, to, need, rule);
    }

    ColumnConversion to(Column other) {
        return new ColumnConversion(from, other, need, rule);
    }
}
