package io.smelter.source;

import io.smelter.project.ColumnRule;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import org.jspecify.annotations.Nullable;

/**
 * What one column of a batch is to become.
 *
 * @param from the source's column
 * @param to the column as the warehouse would have it
 */
public record Wanted(
        Column from, Column to, Need need, @Nullable ColumnRule rule) {
    public enum Need {
        OPTIONAL,
        /** In every row but a delete. */
        REQUIRED,
        KEY
    }

    /** Whether the value goes by way of its text: no cast between these types is both exact and the same everywhere. */
    public boolean isRespelt() {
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

    @Nullable
    String format() {
        return rule == null ? null : rule.format();
    }
}
