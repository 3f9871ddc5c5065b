package io.smelter.api.resource;

import io.smelter.control.Status;
import io.smelter.error.RequestException;
import io.smelter.project.Durations;
import io.smelter.sql.Names;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses path and query parameters. Resources take them as text, since JAX-RS answers a failed conversion with a bare
 * 404.
 */
final class Arguments {
    private static final int DEFAULT_LIMIT = 100;
    private static final int HIGHEST_LIMIT = 10_000;
    private static final Duration LONGEST_WAIT = Duration.ofHours(24);
    private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1,18}");
    private static final Pattern MILLISECONDS = Pattern.compile("(\\d{1,9})ms");
    private static final List<String> RUN_STATUSES =
            Status.ofRuns().stream().map(Status::toString).toList();

    private Arguments() {}

    static long runId(String text) {
        if (!WHOLE_NUMBER.matcher(text).matches()) {
            throw RequestException.notFound("There is no run '" + text + "'. A run's id is a number.");
        }
        return Long.parseLong(text);
    }

    static @Nullable Long number(String name, @Nullable String text) {
        if (text == null) {
            return null;
        }
        if (!WHOLE_NUMBER.matcher(text).matches()) {
            throw RequestException.invalid("'" + name + "' must be a whole number, 0 or more, not '" + text + "'.");
        }
        return Long.valueOf(text);
    }

    static boolean flag(String name, @Nullable String text) {
        if (text != null && !text.matches("true|false")) {
            throw RequestException.invalid("'" + name + "' must be true or false, not '" + text + "'.");
        }
        return Boolean.parseBoolean(text);
    }

    static long offset(@Nullable String text) {
        return Objects.requireNonNullElse(number("offset", text), 0L);
    }

    static int limit(@Nullable String text) {
        if (text == null) {
            return DEFAULT_LIMIT;
        }
        long limit = WHOLE_NUMBER.matcher(text).matches() ? Long.parseLong(text) : 0;
        if (limit < 1 || limit > HIGHEST_LIMIT) {
            throw RequestException.invalid("'limit' must be from 1 to " + HIGHEST_LIMIT + ", not '" + text + "'.");
        }
        return (int) limit;
    }

    static @Nullable Status runStatus(@Nullable String text) {
        if (text == null) {
            return null;
        }
        if (!Names.contains(RUN_STATUSES, text)) {
            throw RequestException.invalid("Unknown status '" + text + "'." + Names.hint(text, RUN_STATUSES));
        }
        return Status.of(text);
    }

    static Optional<Duration> timeToWait(@Nullable String text) {
        if (text == null) {
            return Optional.empty();
        }
        Matcher millis = MILLISECONDS.matcher(text);
        try {
            Duration time =
                    millis.matches() ? Duration.ofMillis(Long.parseLong(millis.group(1))) : Durations.parse(text);
            if (time.compareTo(LONGEST_WAIT) > 0) {
                throw badWait(text);
            }
            return Optional.of(time);
        } catch (IllegalArgumentException e) {
            throw badWait(text);
        }
    }

    private static RequestException badWait(String text) {
        return RequestException.invalid("'wait' must be a time such as 90s, 30m or 2h, of " + LONGEST_WAIT.toHours()
                + "h at most, not '" + text + "'.");
    }
}
