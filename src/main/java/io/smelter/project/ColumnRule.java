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
 * @param store whether it is stored, or only used by rules and lookups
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
     * How the value's text is cleaned.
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
     * @param defaultText the value for nulls, in the type's standard format
     * @param type absent where the column keeps the source's type
     * @param format the format of its dates, as a strftime pattern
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

    /** Makes a rule that only gives a column its type. */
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

    ColumnRule withFrom(String source) {
        return new ColumnRule(name, source, cleaning, typeOptions, constraints, mask, store, scd);
    }

    public @Nullable SqlType type() {
        return typeOptions.type();
    }

    /** Says whether a value can come out as another one, and not merely as another type. */
    public boolean rewrites() {
        return cleaning.isAny()
                || typeOptions.defaultText() != null
                || typeOptions.round() != null
                || typeOptions.nullIfInvalid();
    }

    /**
     * Describes the column's mask for its table's state, or gives an empty text. A hash is computed from the typed
     * value's text, so the description also distinguishes the types that format a value differently, such as 007, 7 and
     * 7.00.
     */
    public String maskSignature() {
        if (!(mask instanceof Mask.Hash)) {
            return Objects.toString(mask, "");
        }
        SqlType type = Objects.requireNonNullElse(type(), SqlType.TEXT);
        return mask + " of "
                + (type.isExactNumber()
                        ? "scale " + type.scale()
                        : Names.fold(type.kind().name()));
    }

    /**
     * Says whether values that were stored under this signature are masked as new ones are. The first release recorded
     * no type.
     */
    public boolean isMaskedAs(String signature) {
        return signature.equals(maskSignature()) || signature.equals(Objects.toString(mask, ""));
    }

    public boolean isFileName() {
        return from.equalsIgnoreCase(FILE);
    }
}
