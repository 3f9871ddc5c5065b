package io.smelter.control;

import static java.util.Objects.requireNonNull;

import io.smelter.sql.Json;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The unfinished runs, and every change to their steps' status. */
public record Board(Session session, Instant now) {

    public record OpenStep(
            String table,
            Status status,
            int attempt,
            @Nullable String worker,
            long loadId) {}

    /**
     * An unfinished run, with its steps by number.
     *
     * @param cancellation a sentence, once it has been asked to stop
     */
    public record OpenRun(
            long id, @Nullable Instant startedAt, @Nullable String cancellation, List<OpenStep> steps) {}

    /** How a step ended. */
    public record Outcome(
            Status status,
            Instant startedAt,
            Instant finishedAt,
            RowCounts rows,
            @Nullable String watermark,
            Notes notes,
            @Nullable String error) {}

    /** Oldest first. */
    public List<OpenRun> openRuns() {
        return openRuns(List.of());
    }

    /** The same, at less cost, given what an earlier look saw that has been committed. */
    public List<OpenRun> openRuns(List<OpenRun> seen) {
        return new OpenRuns(session, seen).read();
    }

    public long nextLoadId() {
        return Counters.next(session, "load");
    }

    /** Units that may run side by side have no table in common, so they can share a load id. */
    public List<Claim> claim(OpenRun run, List<Unit> units, String worker, long loadId) {
        session.execute(
                "update etl.steps set status = 'running', attempt = attempt + 1, worker = ?, load_id = ?, started_at = ?"
                        + " where run_id = ? and step in "
                        + Columns.numbers(Unit.stepsOf(units)),
                worker,
                loadId,
                now,
                run.id());
        if (run.startedAt() == null) {
            session.execute("update etl.runs set status = 'running', started_at = ? where id = ?", now, run.id());
        }
        return units.stream()
                .map(unit -> new Claim(
                        run.id(),
                        unit.steps(),
                        unit.steps().stream()
                                .map(step -> run.steps().get(step).table())
                                .toList(),
                        loadId))
                .toList();
    }

    /** Puts back steps that were claimed and not tried. */
    public void unclaim(long runId, List<Integer> steps) {
        if (!steps.isEmpty()) {
            session.execute(
                    "update etl.steps set status = 'queued', attempt = attempt - 1, started_at = null"
                            + " where run_id = ? and status = 'running' and step in " + Columns.numbers(steps),
                    runId);
        }
    }

    /**
     * Moves steps that no live worker holds, unless they have moved meanwhile. Moving one off {@code running} is what
     * stops a worker that only seemed dead from committing.
     */
    public boolean move(long runId, Unit unit, Status from, Status to, @Nullable String error) {
        String steps = " where run_id = ? and status = ? and step in " + Columns.numbers(unit.steps());
        boolean moved = session.execute(
                        "update etl.steps set status = ?, error = ?" + steps,
                        to.toString(),
                        error,
                        runId,
                        from.toString())
                > 0;
        if (moved && from == Status.RUNNING && to.isFinished()) {
            session.execute("update etl.steps set finished_at = ?" + steps, now, runId, to.toString());
        }
        return moved;
    }

    /** Says whether the run was still unfinished. No load's transaction writes this row, so this never waits for one. */
    public boolean requestCancel(long runId, @Nullable String caller) {
        return session.execute(
                        "update etl.runs set cancellation = ? where id = ? and status in ('queued', 'running') and cancellation is null",
                        "The run was cancelled" + (caller == null ? "." : " by " + caller + "."),
                        runId)
                > 0;
    }

    /** Gives the time that the run took. */
    public Duration finish(OpenRun run, Status status) {
        Instant started = run.startedAt() == null ? now : run.startedAt();
        Duration took = Duration.between(started, now);
        session.execute(
                "update etl.runs set status = ?, started_at = ?, finished_at = ?, duration_ms = ?, step_counts = ? where id = ?",
                status.toString(),
                started,
                now,
                took.toMillis(),
                Json.write(requireNonNull(new RunHistory(session, now)
                        .stepCounts(List.of(run.id()))
                        .get(run.id()))),
                run.id());
        return took;
    }

    public boolean isHeld(Claim claim) {
        return session.number(
                        "select count(*) from etl.steps where run_id = ? and step = ? and status = 'running' and load_id = ?",
                        claim.runId(),
                        claim.steps().get(0),
                        claim.loadId())
                == 1;
    }

    /** Ends steps of a claim, and says whether the claim still held. If not, the transaction must not commit. */
    public boolean end(Claim claim, Map<Integer, Outcome> byStep) {
        Map<Outcome, List<Integer>> alike = new LinkedHashMap<>();
        byStep.forEach((step, outcome) ->
                alike.computeIfAbsent(outcome, key -> new ArrayList<>()).add(step));
        return alike.entrySet().stream().allMatch(steps -> end(claim, steps.getValue(), steps.getKey()));
    }

    /** The same, for a transaction that has done the steps' work. */
    public void endOrFail(Claim claim, Map<Integer, Outcome> byStep) {
        if (!end(claim, byStep)) {
            throw new Failure("Another worker has taken over this step.");
        }
    }

    private boolean end(Claim claim, List<Integer> steps, Outcome outcome) {
        RowCounts rows = outcome.rows();
        return steps.size()
                == session.execute(
                        "update etl.steps set status = ?, started_at = ?, finished_at = ?, duration_ms = ?, rows_read = ?,"
                                + " rows_inserted = ?, rows_updated = ?, rows_unchanged = ?, rows_deleted = ?, rows_superseded = ?,"
                                + " rows_filtered = ?, rows_rejected = ?, rows_missing = ?, watermark = ?, notes = ?, error = ?"
                                + " where run_id = ? and status = 'running' and load_id = ? and step in "
                                + Columns.numbers(steps),
                        outcome.status().toString(),
                        outcome.startedAt(),
                        outcome.finishedAt(),
                        Duration.between(outcome.startedAt(), outcome.finishedAt())
                                .toMillis(),
                        rows.read(),
                        rows.inserted(),
                        rows.updated(),
                        rows.unchanged(),
                        rows.deleted(),
                        rows.superseded(),
                        rows.filtered(),
                        rows.rejected(),
                        rows.missing(),
                        outcome.watermark(),
                        outcome.notes().equals(Notes.NONE) ? null : Json.write(outcome.notes()),
                        outcome.error(),
                        claim.runId(),
                        claim.loadId());
    }
}
