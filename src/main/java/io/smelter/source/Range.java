package io.smelter.source;

import org.jspecify.annotations.Nullable;

/** Which of a source's rows one load asks for. Every run option that concerns reading comes down to this. */
public sealed interface Range {

    /** For people: what it reads, and why. */
    String explanation();

    record All(String why) implements Range {
        @Override
        public String explanation() {
            return "everything" + (why.isEmpty() ? "" : ", because " + why);
        }
    }

    record Since(String watermark) implements Range {
        @Override
        public String explanation() {
            return "from the watermark " + watermark;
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
