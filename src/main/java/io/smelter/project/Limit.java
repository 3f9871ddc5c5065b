package io.smelter.project;

import java.math.BigDecimal;

/** A limit on rows, as a count or a percentage. */
public sealed interface Limit {

    boolean isExceededBy(long rows, long outOf);

    default boolean allowsNone() {
        return isExceededBy(1, Integer.MAX_VALUE);
    }

    record Count(long max) implements Limit {
        @Override
        public boolean isExceededBy(long rows, long outOf) {
            return rows > max;
        }

        @Override
        public String toString() {
            return String.valueOf(max);
        }
    }

    record Percent(BigDecimal max) implements Limit {
        @Override
        public boolean isExceededBy(long rows, long outOf) {
            return BigDecimal.valueOf(rows * 100).compareTo(max.multiply(BigDecimal.valueOf(outOf))) > 0;
        }

        @Override
        public String toString() {
            return max.toPlainString() + "%";
        }
    }
}
