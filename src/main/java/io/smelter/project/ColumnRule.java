package io.smelter.project;

import io.smelter.sql.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code columns:}.
 *
 * @param from the source's name for it
 * @param type absent where the column keeps the source's type
 * @param format how its dates are spelt, as a strftime pattern
 * @param decimalMark a point or a comma, where the values alone would not tell
 * @param store whether it lands, or only serves rules and lookups
 */
public record ColumnRule(
        String name,
        String from,
        @Nullable SqlType type,
        boolean required,
        @Nullable String format,
        @Nullable String decimalMark,
        boolean store,
        @Nullable Scd scd) {
    /** As {@code from}, the path of the row's file. */
    public static final String FILE = "_file";

    public boolean isFileName() {
        return from.equalsIgnoreCase(FILE);
    }
}
