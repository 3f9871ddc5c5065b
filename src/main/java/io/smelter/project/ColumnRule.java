package io.smelter.project;

import io.smelter.sql.SqlType;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code columns:}.
 *
 * @param type absent where the column keeps the source's type
 * @param format how its dates are spelt, as a strftime pattern
 * @param decimalMark a point or a comma, where the values alone would not tell
 */
public record ColumnRule(
        String name,
        @Nullable SqlType type,
        boolean required,
        @Nullable String format,
        @Nullable String decimalMark) {}
