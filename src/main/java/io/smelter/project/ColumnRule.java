package io.smelter.project;

import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import java.util.List;
import java.util.Objects;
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
        TypeOptions typeOptions,
        Constraints constraints,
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
    public record TypeOptions(
            @Nullable String defaultText,
            @Nullable SqlType type,
            @Nullable String format,
            @Nullable String decimalMark,
            @Nullable Integer round,
            boolean nullIfInvalid) {}

    /** What a typed value must be, or its row is rejected. The bounds are inclusive. */
    public record Constraints(
            boolean required,
            @Nullable String min,
            @Nullable String max,
            List<String> allowed) {}

    /** A rule that only gives a column its type. */
    public static ColumnRule of(String name, TypeOptions typeOptions) {
        return new ColumnRule(
                name,
                name,
                new Cleaning(false, null, List.of(), List.of(), Optional.empty()),
                typeOptions,
                new Constraints(false, null, null, List.of()),
                null,
                true,
                null);
    }

    public @Nullable SqlType type() {
        return typeOptions.type();
    }

    /** Whether a value can come out as another one, and not merely as another type. */
    public boolean rewrites() {
        return cleaning.isAny()
                || typeOptions.defaultText() != null
                || typeOptions.round() != null
                || typeOptions.nullIfInvalid();
    }

    /**
     * The column's mask as its table's state records it, or nothing. A hash is made of the typed value's text, so its
     * record also tells apart the types that spell a value differently, as 007, 7 and 7.00.
     */
    public String maskRecord() {
        if (!(mask instanceof Mask.Hash)) {
            return Objects.toString(mask, "");
        }
        SqlType type = Objects.requireNonNullElse(type(), SqlType.TEXT);
        return mask + " of "
                + (type.isExactNumber()
                        ? "scale " + type.scale()
                        : Names.fold(type.kind().name()));
    }

    /** Whether values that were stored under this record are masked as new ones are. The first release recorded no type. */
    public boolean isMaskedAs(String record) {
        return record.equals(maskRecord()) || record.equals(Objects.toString(mask, ""));
    }

    public boolean isFileName() {
        return from.equalsIgnoreCase(FILE);
    }
}
