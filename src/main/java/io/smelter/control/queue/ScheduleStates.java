package io.smelter.control.queue;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Columns;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.project.Schedule;
import io.smelter.sql.Hashes;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;

/** {@code etl.schedules}: how far each schedule has fired. A new timing has a row of its own, and so starts afresh. */
public record ScheduleStates(Session session) {
    public record LastRun(long id, Status status) {}

    /** Under any of its timings, so that one which is taken up again makes up for nothing that another has covered. */
    public Optional<Instant> firedUntil(Schedule schedule) {
        return session.first(
                "select fired_until from etl.schedules where name = ?"
                        + " and exists (select 1 from etl.schedules where name = ? and timing = ?) order by fired_until desc",
                row -> requireNonNull(Columns.instant(row, "fired_until")),
                schedule.name(),
                schedule.name(),
                timing(schedule));
    }

    public void begin(Schedule schedule, Instant now) {
        session.execute("insert into etl.schedules values (?, ?, ?)", schedule.name(), timing(schedule), now);
    }

    /** Leaves the rows of other timings, which a replica with another version of the project may be going by. */
    public void fired(Schedule schedule, Instant now) {
        session.execute(
                "update etl.schedules set fired_until = ? where name = ? and timing = ?",
                now,
                schedule.name(),
                timing(schedule));
    }

    private static String timing(Schedule schedule) {
        return Hashes.of(schedule.timing().text() + ' ' + schedule.timing().zone());
    }

    public Optional<LastRun> lastRun(String schedule) {
        return session.first(
                session.dialect().first(1, "id, status", "etl.runs where schedule = ? order by id desc"),
                row -> new LastRun(row.getLong(1), Status.of(row.getString(2))),
                schedule);
    }

    /** Whether the schedule's run before this one failed too, in the same hour of the clock. */
    public boolean failedJustBefore(Run run) {
        Instant hour = requireNonNull(run.finishedAt()).truncatedTo(ChronoUnit.HOURS);
        return run.schedule() != null
                && session.number(
                                "select count(*) from etl.runs where status = 'failed' and finished_at >= ?"
                                        + " and id = (select max(id) from etl.runs where schedule = ? and id < ?)",
                                hour,
                                run.schedule(),
                                run.id())
                        > 0;
    }
}
