package io.smelter.app;

import io.smelter.control.RunRequest;
import io.smelter.control.queue.ScheduleStates;
import io.smelter.project.Schedule;
import io.smelter.project.Timing;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A schedule, as the API shows it.
 *
 * @param enabled false where this service has its schedules off
 * @param next its coming firings
 */
public record ScheduleView(
        String name,
        @Nullable String cron,
        @Nullable String every,
        String timezone,
        RunRequest request,
        boolean enabled,
        List<Instant> next,
        ScheduleStates.@Nullable LastRun lastRun) {
    private static final int FIRINGS_SHOWN = 5;

    static ScheduleView of(Schedule schedule, boolean enabled, ScheduleStates states, Instant now) {
        Timing timing = schedule.timing();
        return new ScheduleView(
                schedule.name(),
                timing instanceof Timing.Cron ? timing.text() : null,
                timing instanceof Timing.Every ? timing.text() : null,
                timing.zone().getId(),
                RunRequest.of(schedule),
                enabled,
                Stream.iterate(timing.next(now), timing::next)
                        .limit(enabled ? FIRINGS_SHOWN : 0)
                        .toList(),
                states.lastRun(schedule.name()).orElse(null));
    }
}
