package io.smelter.run;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.Notes;
import io.smelter.control.Rejects;
import io.smelter.control.RowCounts;
import io.smelter.control.Status;
import io.smelter.load.LoadContext;
import io.smelter.load.StepReport;
import io.smelter.load.UnitLoad;
import io.smelter.project.Project;
import io.smelter.project.ProjectException;
import io.smelter.project.Safeguards;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sees one claimed unit through to a recorded end, trying again after transient faults. */
final class Execution {
    private static final Logger LOG = LoggerFactory.getLogger(Execution.class);
    private static final Duration FIRST_BACKOFF = Duration.ofSeconds(1);
    private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);

    private final Warehouse warehouse;
    private final RunContexts contexts;
    private final Dispatcher.Assignment assignment;
    private final Claim claim;
    private final Clock clock;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile @Nullable Session working;
    private List<StepReport> reports = List.of();

    Execution(Warehouse warehouse, RunContexts contexts, Dispatcher.Assignment assignment, Clock clock) {
        this.warehouse = warehouse;
        this.contexts = contexts;
        this.assignment = assignment;
        this.claim = assignment.claim();
        this.clock = clock;
    }

    void run() {
        List<String> retried = new ArrayList<>();
        while (!isStopped()) {
            try {
                attempt(retried);
                return;
            } catch (Failure failure) {
                if (!failure.isTransient() || retried.size() >= retries()) {
                    fail(failure.getMessage());
                    return;
                }
                LOG.warn(
                        "Run {}: {} is tried again: {}",
                        claim.runId(),
                        String.join(", ", claim.tables()),
                        failure.getMessage());
                retried.add("Attempt " + (retried.size() + 1) + " met a transient fault and was repeated: "
                        + failure.getMessage());
                backOff(retried.size());
            } catch (ProjectException e) {
                fail("The run's project cannot be read by this replica: " + e.getMessage());
                return;
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
                // Whatever it is, the step must not stay running under a live worker.
                LOG.error("Run {}: {} met an internal error", claim.runId(), String.join(", ", claim.tables()), e);
                fail("Smelter met an internal error, and rolled the load back: " + e);
                return;
            }
        }
    }

    private void attempt(List<String> retried) {
        // The connection may have been lost after the commit went through.
        if (!retried.isEmpty() && !warehouse.read(session -> new Board(session, clock.instant()).isHeld(claim))) {
            return;
        }
        if (!retried.isEmpty()) {
            // The attempt before has kept its rejects through its rollback.
            warehouse.transaction(session -> {
                claim.tables().forEach(table -> new Rejects(session).clear(claim.runId(), table));
                return true;
            });
        }
        LoadContext context = contexts.of(assignment.order());
        Project project = context.sources().binder().project();
        reports = claim.tables().stream()
                .map(name -> new StepReport(project.find(name).orElseThrow(), clock))
                .toList();
        retried.forEach(reports.get(0)::warn);
        contexts.prepare(assignment.order());
        new UnitLoad(context, claim, reports, session -> {
                    working = session;
                    if (isStopped()) {
                        session.cancel();
                    }
                })
                .run();
        reports.forEach(report -> log(report.table().name().key(), report.success()));
    }

    private void log(String table, Board.Outcome outcome) {
        LOG.info(
                "Run {}: {} {} in {} ms{}",
                claim.runId(),
                table,
                outcome.status(),
                Duration.between(outcome.startedAt(), outcome.finishedAt()).toMillis(),
                outcome.error() == null ? ", " + outcome.rows().read() + " rows read" : ": " + outcome.error());
    }

    private int retries() {
        return reports.stream()
                .map(StepReport::table)
                .mapToInt(table -> table.write() instanceof Write.Script
                        ? 0
                        : table.safeguards().retries())
                .min()
                .orElse(Safeguards.DEFAULT_RETRIES);
    }

    /** Records the failure, however long the database takes to come back. A stopped unit is left to be reclaimed. */
    private void fail(String error) {
        for (int tries = 1; !isStopped(); tries++) {
            try {
                List<Board.Outcome> outcomes = outcomes(error);
                // Another worker may have taken over, or the commit gone through after all.
                if (warehouse.transaction(session -> new Board(session, clock.instant()).end(claim, outcomes))) {
                    IntStream.range(0, outcomes.size())
                            .forEach(i -> log(claim.tables().get(i), outcomes.get(i)));
                }
                return;
            } catch (Failure e) {
                LOG.warn(
                        "Run {}: the failure of {} cannot be recorded yet: {}",
                        claim.runId(),
                        String.join(", ", claim.tables()),
                        e.getMessage());
                backOff(tries);
            }
        }
    }

    private List<Board.Outcome> outcomes(String error) {
        Instant now = clock.instant();
        return reports.isEmpty()
                ? Collections.nCopies(
                        claim.steps().size(),
                        new Board.Outcome(Status.FAILED, now, now, RowCounts.NONE, null, Notes.NONE, error))
                : StepReport.failure(
                        reports, error, assignment.order().request().dryRun());
    }

    private void backOff(int tries) {
        long millis = Math.min(FIRST_BACKOFF.toMillis() << Math.min(tries - 1, 10), LONGEST_BACKOFF.toMillis());
        try {
            // The jitter keeps two parties to a deadlock from meeting again.
            if (stopped.await(millis + ThreadLocalRandom.current().nextLong(millis / 2), TimeUnit.MILLISECONDS)) {
                LOG.debug("Run {}: stopped while backing off", claim.runId());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            stop();
        }
    }

    boolean loads(Table table) {
        return claim.tables().contains(table.name().key());
    }

    private boolean isStopped() {
        return stopped.getCount() == 0;
    }

    /** Rolls back what is under way. Any thread may call this, and should again if the work goes on. */
    void stop() {
        stopped.countDown();
        Optional.ofNullable(working).ifPresent(Session::cancel);
    }
}
