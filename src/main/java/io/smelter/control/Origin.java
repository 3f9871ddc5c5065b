package io.smelter.control;

import org.jspecify.annotations.Nullable;

/**
 * What started a run.
 *
 * @param startedBy the token's name, or the command's user; null where nobody signs in
 */
public record Origin(
        String trigger,
        @Nullable String startedBy,
        @Nullable Long retryOf,
        @Nullable String schedule) {
    public static final String PUSH = "push";

    public static Origin command() {
        return new Origin("cli", System.getProperty("user.name"), null, null);
    }

    public static Origin api(@Nullable String caller) {
        return new Origin("api", caller, null, null);
    }

    public static Origin push(@Nullable String caller) {
        return new Origin(PUSH, caller, null, null);
    }

    public static Origin retry(long earlier, @Nullable String caller) {
        return new Origin("retry", caller, earlier, null);
    }

    public static Origin schedule(String name) {
        return new Origin("schedule", null, null, name);
    }
}
