package io.smelter.control.queue;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Columns;
import io.smelter.control.Counters;
import io.smelter.control.Status;
import io.smelter.control.Unit;
import io.smelter.control.history.Notes;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.RunHistory;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.sql.Json;
import io.smelter.warehouse.BoundStatement;
import io.smelter.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the unfinished runs from the control tables, and makes every change to their steps' status. */
public record StepRepository(Session session, Instant now) {
    private static final String ERROR = "error = ?, error_code = ?, error_without_data = ?";

    public record OpenStep(
            String table,
            Status status,
            int attempt,
            @Nullable String worker) {}

    /**
     * An unfinished run, with its steps by number.
     *
     * @param cancellation the reason to stop, once the run has been cancelled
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
            @Nullable CodedMessage error) {}

    /** Reads the unfinished runs with their steps, oldest first. */
    public List<OpenRun> openRuns() {
        return openRuns(KnownSteps.NONE);
    }

    /** Does the same, but fetches only the steps that are running or have ended since an earlier read. */
    public List<OpenRun> openRuns(KnownSteps known) {
        Map<Long, OpenRun> runs = new LinkedHashMap<>();
        // It is a left join because a run that was refused has no steps.
        session.query(
                "select r.id, r.started_at, r.cancellation, s.step, s.table_name, s.status, s.attempt, s.worker"
                        + " from etl.runs r left join (select * from etl.steps" + known.filter()
                        + ") s on s.run_id = r.id"
                        + " where r.status in ('queued', 'running') order by r.id, s.step",
                row -> addStep(row, runs, known));
        return List.copyOf(runs.values());
    }

    private static OpenRun addStep(ResultSet row, Map<Long, OpenRun> runs, KnownSteps known) throws SQLException {
        long id = row.getLong("id");
        OpenRun run = runs.get(id);
        if (run == null) {
            run = new OpenRun(id, Columns.instant(row, "started_at"), row.getString("cancellation"), known.stepsOf(id));
            runs.put(id, run);
        }
        String table = row.getString("table_name");
        if (table != null) {
            OpenStep step = new OpenStep(
                    table, Status.of(row.getString("status")), row.getInt("attempt"), row.getString("worker"));
            int number = row.getInt("step");
            if (number < run.steps().size()) {
                run.steps().set(number, step);
            } else {
                run.steps().add(step);
            }
        }
        return run;
    }

    /**
     * Marks a unit's steps as running under a worker and a new load id, if they are still queued. The update's row count
     * decides who has the claim, so two workers cannot both get it.
     *
     * @throws Failure if only some of the steps were queued; the transaction must then not commit
     */
    public Optional<Claim> claim(OpenRun run, Unit unit, String worker) {
        long loadId = Counters.next(session, "load");
        long claimed = session.execute(
                "update etl.steps set status = 'running', attempt = attempt + 1, worker = ?, load_id = ?, started_at = ?"
                        + " where run_id = ? and status = 'queued' and step in " + Columns.numbers(unit.steps()),
                worker,
                loadId,
                now,
                run.id());
        if (claimed == 0) {
            return Optional.empty();
        }
        if (claimed != unit.steps().size()) {
            throw takenOver();
        }
        if (run.startedAt() == null) {
            session.execute("update etl.runs set status = 'running', started_at = ? where id = ?", now, run.id());
        }
        List<String> tables =
                unit.steps().stream().map(step -> run.steps().get(step).table()).toList();
        return Optional.of(new Claim(run.id(), unit.steps(), tables, loadId));
    }

    /**
     * Requeues the steps of a claim that no worker has started, if the claim was committed. The worker is compared too,
     * because another process can be given the load id of a claim that was rolled back.
     */
    public void unclaim(Claim claim, String worker) {
        session.execute(
                "update etl.steps set status = 'queued', attempt = attempt - 1, started_at = null"
                        + " where run_id = ? and status = 'running' and load_id = ? and worker = ? and step in "
                        + Columns.numbers(claim.steps()),
                claim.runId(),
                claim.loadId(),
                worker);
    }

    /**
     * Changes the status of steps that no live worker holds, and says whether they still had the status {@code from}.
     * Once a step is no longer {@code running}, a worker that only seemed dead cannot commit it.
     */
    public boolean move(long runId, Unit unit, Status from, Status to, @Nullable CodedMessage error) {
        String steps = " where run_id = ? and status = ? and step in " + Columns.numbers(unit.steps());
        boolean moved = session.execute(
                        "update etl.steps set status = ?, " + ERROR + steps,
                        to.toString(),
                        text(error),
                        code(error),
                        withoutData(error),
                        runId,
                        from.toString())
                > 0;
        if (moved && from == Status.RUNNING && to.isFinished()) {
            session.execute("update etl.steps set finished_at = ?" + steps, now, runId, to.toString());
        }
        return moved;
    }

    /** Asks a run to stop, and says whether it was unfinished. No load writes the run's row, so this never waits for one. */
    public boolean requestCancel(long runId, @Nullable String caller) {
        return session.execute(
                        "update etl.runs set cancellation = ? where id = ? and status in ('queued', 'running') and cancellation is null",
                        "The run was cancelled" + (caller == null ? "." : " by " + caller + "."),
                        runId)
                > 0;
    }

    /** Records the end of a run, and gives the time that it took. */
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

    /** Says whether the steps are still running under this claim. */
    public boolean isHeld(Claim claim) {
        return session.number(
                        "select count(*) from etl.steps where run_id = ? and step = ? and status = 'running' and load_id = ?",
                        claim.runId(),
                        claim.steps().get(0),
                        claim.loadId())
                == 1;
    }

    /**
     * Ends the steps of a claim, does the transaction's last writes, and commits.
     *
     * @throws Failure with {@link ErrorCode#TAKEN_OVER} if the claim no longer holds; nothing is then committed
     */
    public void endAndCommit(Claim claim, List<Outcome> outcomes, Runnable lastWrites) {
        List<BoundStatement> fences = IntStream.range(0, outcomes.size())
                .mapToObj(i -> end(claim, claim.steps().get(i), outcomes.get(i)))
                .toList();
        if (!session.commitIf(fences, lastWrites)) {
            throw takenOver();
        }
    }

    /** Gives the update that ends a step, which changes no row unless the step is still running under this claim. */
    private static BoundStatement end(Claim claim, int step, Outcome outcome) {
        RowCounts rows = outcome.rows();
        return BoundStatement.of(
                "update etl.steps set status = ?, started_at = ?, finished_at = ?, duration_ms = ?, rows_read = ?,"
                        + " rows_inserted = ?, rows_updated = ?, rows_unchanged = ?, rows_deleted = ?, rows_superseded = ?,"
                        + " rows_filtered = ?, rows_rejected = ?, rows_missing = ?, watermark = ?, notes = ?, " + ERROR
                        + " where run_id = ? and status = 'running' and load_id = ? and step = ?",
                outcome.status().toString(),
                outcome.startedAt(),
                outcome.finishedAt(),
                Duration.between(outcome.startedAt(), outcome.finishedAt()).toMillis(),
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
                text(outcome.error()),
                code(outcome.error()),
                withoutData(outcome.error()),
                claim.runId(),
                claim.loadId(),
                step);
    }

    private static Failure takenOver() {
        return new Failure(ErrorCode.TAKEN_OVER, "Another worker has taken over this step.");
    }

    private static @Nullable String text(@Nullable CodedMessage error) {
        return error == null ? null : error.message().text();
    }

    private static @Nullable String code(@Nullable CodedMessage error) {
        return error == null ? null : error.code().name();
    }

    private static @Nullable String withoutData(@Nullable CodedMessage error) {
        return error == null ? null : error.message().withoutData();
    }
}
