package io.smelter.project;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.stream.IntStream;

/** When a schedule fires. */
public sealed interface Timing {
    /** Gives the timing as the definition writes it. */
    String text();

    ZoneId zone();

    /** Gives the first firing after this moment. */
    Instant next(Instant after);

    /** Fires at each multiple of the interval since 1970, so that replicas and restarts agree on the moments. */
    record Every(String text, Duration interval, ZoneId zone) implements Timing {
        public static Every parse(String text, ZoneId zone) {
            return new Every(text, Durations.positive(text), zone);
        }

        @Override
        public Instant next(Instant after) {
            long seconds = interval.toSeconds();
            return Instant.ofEpochSecond((after.getEpochSecond() / seconds + 1) * seconds);
        }
    }

    /**
     * Five-field cron on a zone's wall clock. A time that the clocks skip fires when they jump, and one that they repeat
     * fires the first time. An expression for every hour keeps its rhythm through both instead.
     *
     * @param wallClock the expression, evaluated without a zone, because the library would miss a time that the clocks
     *     skip
     */
    record Cron(String text, ExecutionTime wallClock, boolean everyHour, ZoneId zone) implements Timing {
        private static final Duration MAX_CLOCK_SHIFT = Duration.ofHours(3);

        public static Cron parse(String text, ZoneId zone) {
            String[] fields = text.strip().split("\\s+", -1);
            if (fields.length != 5) {
                throw new IllegalArgumentException("'" + text + "' does not have cron's five fields: minute, hour, day,"
                        + " month and weekday. \"0 2 * * *\" is every night at two.");
            }
            ExecutionTime wallClock = wallClock(String.join(" ", fields));
            ZonedDateTime midnight = Instant.EPOCH.atZone(ZoneOffset.UTC);
            if (wallClock.nextExecution(midnight).isEmpty()) {
                throw new IllegalArgumentException("'" + text + "' names a date that does not exist.");
            }
            ExecutionTime hours = wallClock("0 " + fields[1] + " * * *");
            boolean everyHour = IntStream.range(0, 24).allMatch(hour -> hours.isMatch(midnight.plusHours(hour)));
            return new Cron(text, wallClock, everyHour, zone);
        }

        private static ExecutionTime wallClock(String expression) {
            try {
                return ExecutionTime.forCron(
                        new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX)).parse(expression));
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException("This is not valid cron. " + e.getMessage(), e);
            }
        }

        @Override
        public Instant next(Instant after) {
            ZoneRules rules = zone.getRules();
            // Just before the clocks go back, local times that have already passed will occur again.
            int seconds = Math.min(
                    rules.getOffset(after).getTotalSeconds(),
                    rules.getOffset(after.plus(MAX_CLOCK_SHIFT)).getTotalSeconds());
            ZonedDateTime wall = after.plusSeconds(seconds).atZone(ZoneOffset.UTC);
            Instant best = Instant.MAX;
            while (true) {
                wall = wallClock.nextExecution(wall).orElseThrow();
                List<Instant> moments = moments(wall.toLocalDateTime(), rules);
                best = moments.stream().filter(after::isBefore).reduce(best, (a, b) -> a.isBefore(b) ? a : b);
                if (!moments.isEmpty() && moments.get(0).isAfter(after)) {
                    return best;
                }
            }
        }

        private List<Instant> moments(LocalDateTime wall, ZoneRules rules) {
            ZoneOffsetTransition change = rules.getTransition(wall);
            if (change == null || everyHour) {
                return rules.getValidOffsets(wall).stream().map(wall::toInstant).toList();
            }
            return List.of(change.isGap() ? change.getInstant() : wall.toInstant(change.getOffsetBefore()));
        }
    }
}
