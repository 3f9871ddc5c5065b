package io.smelter.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimingTest {
    private static List<String> firings(String cron, String zone, String after, int count) {
        Timing timing = Timing.Cron.parse(cron, ZoneId.of(zone));
        return Stream.iterate(timing.next(Instant.parse(after)), timing::next)
                .limit(count)
                .map(moment -> moment.atZone(timing.zone()).toOffsetDateTime().toString())
                .toList();
    }

    @Test
    void aSkippedTimeFiresWhenTheClocksJumpAndARepeatedOneOnce() {
        assertThat(firings("30 2 * * *", "Europe/Berlin", "2027-03-27T00:00:00Z", 3))
                .containsExactly("2027-03-27T02:30+01:00", "2027-03-28T03:00+02:00", "2027-03-29T02:30+02:00");
        assertThat(firings("30 2 * * *", "Europe/Berlin", "2027-10-30T12:00:00Z", 2))
                .containsExactly("2027-10-31T02:30+02:00", "2027-11-01T02:30+01:00");
    }

    @Test
    void anHourlyExpressionKeepsItsRhythm() {
        assertThat(firings("30 * * * *", "Europe/Berlin", "2027-10-31T00:00:00Z", 3))
                .containsExactly("2027-10-31T02:30+02:00", "2027-10-31T02:30+01:00", "2027-10-31T03:30+01:00");
        assertThat(firings("30 * * * *", "Europe/Berlin", "2027-03-28T00:00:00Z", 2))
                .containsExactly("2027-03-28T01:30+01:00", "2027-03-28T03:30+02:00");
    }

    @Test
    void daysAreCronsOwn() {
        assertThat(firings("0 6 * * 0", "UTC", "2027-01-01T00:00:00Z", 1))
                .isEqualTo(firings("0 6 * * 7", "UTC", "2027-01-01T00:00:00Z", 1))
                .isEqualTo(firings("0 6 * jan sun", "UTC", "2027-01-01T00:00:00Z", 1))
                .containsExactly("2027-01-03T06:00Z");
        assertThat(firings("0 0 29 2 *", "UTC", "2028-03-01T00:00:00Z", 1)).containsExactly("2032-02-29T00:00Z");
        assertThatThrownBy(() -> Timing.Cron.parse("0 0 30 2 *", ZoneOffset.UTC))
                .hasMessageContaining("a date that does not exist");
        assertThatThrownBy(() -> Timing.Cron.parse("0 0 2 * * ?", ZoneOffset.UTC))
                .hasMessageContaining("five fields");
        assertThatThrownBy(() -> Timing.Cron.parse("0 24 * * *", ZoneOffset.UTC))
                .hasMessageContaining("24");
    }

    private record Field(String text, Set<Integer> values) {
        static Field random(Random random, int least, int most) {
            int a = random.nextInt(least, most);
            int b = random.nextInt(a + 1, most + 1);
            int step = random.nextInt(2, 5);
            return switch (random.nextInt(7)) {
                case 0 -> new Field("" + a, Set.of(a));
                case 1 -> new Field(a + "," + b, Set.of(a, b));
                case 2 -> new Field(a + "-" + b, range(a, b, 1));
                case 3 -> new Field(a + "-" + b + "/" + step, range(a, b, step));
                default -> new Field("*", range(least, most, 1));
            };
        }

        private static Set<Integer> range(int from, int to, int step) {
            return IntStream.iterate(from, n -> n <= to, n -> n + step).boxed().collect(Collectors.toSet());
        }
    }

    private record Expression(Field minute, Field hour, Field day, Field weekday) {
        String text() {
            return String.join(" ", minute.text, hour.text, day.text, "*", weekday.text);
        }

        boolean matches(LocalDateTime wall) {
            boolean byDay = day.values.contains(wall.getDayOfMonth());
            boolean byWeekday = weekday.values.contains(wall.getDayOfWeek().getValue() % 7);
            boolean both = day.text.equals("*") || weekday.text.equals("*");
            return minute.values.contains(wall.getMinute())
                    && hour.values.contains(wall.getHour())
                    && (both ? byDay && byWeekday : byDay || byWeekday);
        }

        /** As a daemon would that wakes each minute and looks at the wall. */
        Instant next(Instant after, ZoneId zone) {
            Instant moment = after.truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofHours(3));
            LocalDateTime reached = LocalDateTime.ofInstant(moment, zone);
            while (true) {
                moment = moment.plusSeconds(60);
                LocalDateTime wall = LocalDateTime.ofInstant(moment, zone);
                boolean fires = false;
                while (reached.isBefore(wall)) {
                    reached = reached.plusMinutes(1);
                    fires |= matches(reached);
                }
                if (moment.isAfter(after) && (hour.values.size() == 24 ? matches(wall) : fires)) {
                    return moment;
                }
            }
        }
    }

    @Test
    void randomExpressionsAroundClockChangesFireAsADaemonWould() {
        Random random = new Random(7);
        List<String> zones = List.of("Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Antarctica/Troll");
        for (int i = 0; i < 600; i++) {
            ZoneId zone = ZoneId.of(zones.get(i % zones.size()));
            Expression expression = new Expression(
                    Field.random(random, 0, 59),
                    random.nextBoolean() ? Field.random(random, 0, 23) : new Field("0-3,23", Set.of(0, 1, 2, 3, 23)),
                    Field.random(random, 1, 31),
                    Field.random(random, 0, 6));
            Instant after = zone.getRules()
                    .nextTransition(Instant.parse("2027-01-01T00:00:00Z").plus(Duration.ofDays(random.nextInt(1500))))
                    .getInstant()
                    .plusMillis(random.nextLong(-10_000_000, 8_000_000));
            Timing timing = Timing.Cron.parse(expression.text(), zone);
            for (int firing = 0; firing < 3; firing++) {
                Instant expected = expression.next(after, zone);
                assertThat(timing.next(after))
                        .as("%s in %s after %s", expression.text(), zone, after)
                        .isEqualTo(expected);
                after = expected;
            }
        }
    }
}
