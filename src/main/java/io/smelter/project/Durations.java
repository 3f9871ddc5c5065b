package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses durations such as 30s, 5m, 2h and 3d. */
public final class Durations {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?([smhd])");

    private Durations() {}

    public static Duration parse(String text) {
        Matcher parts = DURATION.matcher(fold(text));
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a duration. Write 30s, 5m, 2h or 3d.");
        }
        ChronoUnit unit =
                switch (parts.group(2)) {
                    case "s" -> ChronoUnit.SECONDS;
                    case "m" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    default -> ChronoUnit.DAYS;
                };
        return Duration.of(Long.parseLong(parts.group(1)), unit);
    }

    public static Duration positive(String text) {
        Duration span = parse(text);
        if (span.isZero()) {
            throw new IllegalArgumentException("'" + text + "' is too short. Write 1s or more.");
        }
        return span;
    }
}
