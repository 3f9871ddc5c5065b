package io.smelter.project;

import io.smelter.sql.Hashes;

/** What replaces a value that must not be stored. Its {@code toString} identifies the mask, and reveals no secret. */
public sealed interface Mask {
    String KEY_VARIABLE = "SMELTER_MASK_KEY";

    record Last4() implements Mask {
        @Override
        public String toString() {
            return "last4";
        }
    }

    /** HMAC-SHA-256, so that equal values still join and nobody without the key can try guesses. */
    record Hash(String key) implements Mask {
        public static final String NAME = "hash";

        /** The fewest characters of a key that the warehouse has not used before. */
        public static final int SHORTEST_KEY = 16;

        public boolean hasShortKey() {
            return key.strip().length() < SHORTEST_KEY;
        }

        @Override
        public String toString() {
            return NAME + " " + Hashes.of("mask key " + key).substring(0, 6);
        }
    }

    record Drop() implements Mask {
        @Override
        public String toString() {
            return "drop";
        }
    }
}
