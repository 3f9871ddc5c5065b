package io.smelter.cli;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats counts and durations for people. */
final class Figures {
    private Figures() {}

    static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String counted(long count, String noun) {
        return number(count) + " " + noun + (count == 1 ? "" : "s");
    }

    /** Formats a duration. A step that has not started has none, and gives empty text. */
    static String duration(@Nullable Long millis) {
        if (millis == null) {
            return "";
        }
        if (millis < 1000) {
            return millis + " ms";
        }
        return millis < 60_000
                ? String.format(Locale.ROOT, "%.1f s", millis / 1000.0)
                : millis / 60_000 + " min " + millis / 1000 % 60 + " s";
    }
}
