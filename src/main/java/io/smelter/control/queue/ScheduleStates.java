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

/**
 * Reads and writes {@code etl.schedules}, the time up to which each schedule has fired. A new timing gets a row of its
 * own, and so starts afresh.
 */
public record ScheduleStates(Session session) {
    public record LastRun(long id, Status status) {}

    /**
     * Gives the time up to which the schedule has fired, or nothing if its timing is new. It is the latest under any
     * timing, so that going back to an earlier timing does not repeat what another has covered.
     */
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

    /**
     * Records a firing. The rows of other timings stay, since a replica with another version of the project may use
     * them.
     */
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

    /** Says whether the schedule's run before this one failed too, in the same hour of the clock. */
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
