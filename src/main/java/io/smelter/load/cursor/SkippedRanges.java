package io.smelter.load.cursor;

import io.smelter.control.state.Watermarks;
import io.smelter.error.Failure;
import io.smelter.load.table.Conditions;
import io.smelter.source.Bounds;
import io.smelter.source.Range;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The cursor values that a user skipped by moving the watermark ahead. Reconciling leaves their rows out. */
record SkippedRanges(List<Skip> skips) {

    /** The values between two watermarks, neither of them included. */
    private record Skip(Optional<TypedValue> after, TypedValue before) {}

    /** Replays the moves that were made by hand, oldest first. One that goes back undoes the skips above it. */
    static SkippedRanges of(List<Watermarks.Move> moves, SqlType type) {
        List<Skip> skips = new ArrayList<>();
        for (Watermarks.Move move : moves) {
            Optional<TypedValue> to = value(move.to(), type);
            if (to.isEmpty()) {
                skips.clear();
                continue;
            }
            skips.add(new Skip(value(move.from(), type), to.get()));
            skips.replaceAll(skip -> isBelow(to.get(), skip.before()) ? new Skip(skip.after(), to.get()) : skip);
            skips.removeIf(skip ->
                    skip.after().filter(after -> !isBelow(after, skip.before())).isPresent());
        }
        return new SkippedRanges(skips);
    }

    private static boolean isBelow(TypedValue one, TypedValue other) {
        return Bounds.compare(one.value(), other.value()) < 0;
    }

    /** Parses a watermark. It is empty if there was none, or if it belonged to a cursor of another type. */
    private static Optional<TypedValue> value(@Nullable String watermark, SqlType type) {
        try {
            return Optional.ofNullable(watermark).map(text -> Bounds.position(type, new Range.Since(text)));
        } catch (Failure e) {
            return Optional.empty();
        }
    }

    /** Gives the value below which everything was skipped, if there is one. */
    Optional<TypedValue> floor() {
        return skips.stream()
                .filter(skip -> skip.after().isEmpty())
                .map(Skip::before)
                .findFirst();
    }

    String isSkipped(String cursor, Dialect dialect) {
        return Conditions.any(skips.stream()
                .map(skip -> skip.after()
                                .map(after -> cursor + " > " + dialect.literal(after) + " and ")
                                .orElse("") + cursor + " < " + dialect.literal(skip.before())));
    }
}
