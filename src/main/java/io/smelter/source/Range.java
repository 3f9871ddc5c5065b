package io.smelter.source;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which of a source's rows one load asks for. Every run option that concerns reading comes down to this. */
public sealed interface Range {

    /** Says, for people, what it reads and why. */
    String explanation();

    /** Every row. Unless {@code findsMissing}, the stored keys that the read lacks do not count as missing. */
    record All(String why, boolean findsMissing) implements Range {
        public All(String why) {
            this(why, true);
        }

        @Override
        public String explanation() {
            return "everything" + (why.isEmpty() ? "" : ", because " + why);
        }
    }

    /** The rows at or past the watermark and, if the load reconciles, those behind it that the table has missed. */
    record Since(String watermark, Optional<Reconcile> reconcile) implements Range {
        public Since(String watermark) {
            this(watermark, Optional.empty());
        }

        @Override
        public String explanation() {
            return "from the watermark " + watermark
                    + reconcile
                            .map(it -> ", and reconciles, because " + it.why())
                            .orElse("");
        }
    }

    /**
     * A comparison of the table with its source.
     *
     * @param from the lowest cursor value that is compared; absent for all
     */
    record Reconcile(Purpose purpose, String why, @Nullable String from) {
        public enum Purpose {
            /** To load what the cursor has missed. */
            MISSED_ROWS,
            /** That, and to delete the stored keys that the source lacks. */
            MISSED_ROWS_AND_DELETES,
            /** To load the rows that new values of params pick. */
            NEW_PARAMS,
            /** To load numbers that committed late. It covers the latest rows only. */
            LATE_NUMBERS;

            /** Says whether it does all that a reconcile by the schedule does, and so takes the place of one. */
            public boolean isRegular() {
                return this == MISSED_ROWS || this == MISSED_ROWS_AND_DELETES;
            }
        }
    }

    /** A backfill. */
    record Between(@Nullable String from, @Nullable String to) implements Range {
        @Override
        public String explanation() {
            return "the cursor range" + (from == null ? "" : " from " + from) + (to == null ? "" : " up to " + to)
                    + "; the watermark stays";
        }
    }

    record NewFiles() implements Range {
        @Override
        public String explanation() {
            return "the files that are new or have changed";
        }
    }

    record Pushed() implements Range {
        @Override
        public String explanation() {
            return "only what is pushed";
        }
    }

    /** No rows, only their columns. */
    record None() implements Range {
        @Override
        public String explanation() {
            return "nothing";
        }
    }
}
