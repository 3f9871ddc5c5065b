package io.smelter.project;

import java.math.BigDecimal;

/** A number of rows, given outright or as a share. */
public sealed interface Limit {

    boolean isExceededBy(long rows, long outOf);

    default boolean allowsNone() {
        return isExceededBy(1, Integer.MAX_VALUE);
    }

    record Count(long most) implements Limit {
        @Override
        public boolean isExceededBy(long rows, long outOf) {
            return rows > most;
        }

        @Override
        public String toString() {
            return String.valueOf(most);
        }
    }

    record Percent(BigDecimal most) implements Limit {
        @Override
        public boolean isExceededBy(long rows, long outOf) {
            return BigDecimal.valueOf(rows * 100).compareTo(most.multiply(BigDecimal.valueOf(outOf))) > 0;
        }

        @Override
        public String toString() {
            return most.toPlainString() + "%";
        }
    }
}
