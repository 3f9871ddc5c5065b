package io.smelter.project;

import io.smelter.sql.SqlType;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry under {@code columns:}. Its parts apply in this order.
 *
 * @param from the source's name for it
 * @param store whether it lands, or only serves rules and lookups
 */
public record ColumnRule(
        String name,
        String from,
        Cleaning cleaning,
        Reading reading,
        Demands demands,
        @Nullable Mask mask,
        boolean store,
        @Nullable Scd scd) {
    /** As {@code from}, the path of the row's file. */
    public static final String FILE = "_file";

    /**
     * What is done to the value's text.
     *
     * @param letterCase {@code upper} or {@code lower}
     *
     * @param otherwise what a value that the map lacks becomes; absent if it passes
     */
    public record Cleaning(
            boolean trim,
            @Nullable String letterCase,
            List<String> nullIf,
            List<Mapped> map,
            Optional<Mapped> otherwise) {
        public boolean isAny() {
            return trim || letterCase != null || !nullIf.isEmpty() || !map.isEmpty() || otherwise.isPresent();
        }
    }

    public record Mapped(String from, @Nullable String to) {}

    /**
     * How the value gets its type.
     *
     * @param defaultText for nulls, in the type's plain spelling
     * @param type absent where the column keeps the source's type
     * @param format how its dates are spelt, as a strftime pattern
     * @param decimalMark a point or a comma, where the values alone would not tell
     * @param round to how many decimals it may be rounded
     * @param nullIfInvalid whether a value that the type cannot hold becomes null, and rejects nothing
     */
    public record Reading(
            @Nullable String defaultText,
            @Nullable SqlType type,
            @Nullable String format,
            @Nullable String decimalMark,
            @Nullable Integer round,
            boolean nullIfInvalid) {}

    /** What a typed value must be, or its row is rejected. The bounds are inclusive. */
    public record Demands(
            boolean required,
            @Nullable String min,
            @Nullable String max,
            List<String> allowed) {}

    /** A rule that only gives a column its type. */
    public static ColumnRule of(String name, Reading reading) {
        return new ColumnRule(
                name,
                name,
                new Cleaning(false, null, List.of(), List.of(), Optional.empty()),
                reading,
                new Demands(false, null, null, List.of()),
                null,
                true,
                null);
    }

    public @Nullable SqlType type() {
        return reading.type();
    }

    /** Whether a value can come out as another one, and not merely as another type. */
    public boolean rewrites() {
        return cleaning.isAny() || reading.defaultText() != null || reading.round() != null || reading.nullIfInvalid();
    }

    public boolean isFileName() {
        return from.equalsIgnoreCase(FILE);
    }
}
