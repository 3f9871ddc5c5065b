package io.smelter.control;

import java.util.List;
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
    private static final String COMMAND = "cli";
    private static final String API = "api";
    private static final String RETRY = "retry";
    private static final String SCHEDULE = "schedule";
    public static final List<String> TRIGGERS = List.of(API, COMMAND, PUSH, RETRY, SCHEDULE);

    public static Origin command() {
        return new Origin(COMMAND, System.getProperty("user.name"), null, null);
    }

    public static Origin api(@Nullable String caller) {
        return new Origin(API, caller, null, null);
    }

    public static Origin push(@Nullable String caller) {
        return new Origin(PUSH, caller, null, null);
    }

    public static Origin retry(long earlier, @Nullable String caller) {
        return new Origin(RETRY, caller, earlier, null);
    }

    public static Origin schedule(String name) {
        return new Origin(SCHEDULE, null, null, name);
    }
}
