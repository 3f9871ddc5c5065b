package io.smelter.run.worker;

import static io.smelter.error.Message.safe;

import io.smelter.control.Status;
import io.smelter.control.history.Notes;
import io.smelter.control.history.RowCounts;
import io.smelter.control.queue.Claim;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.UnitLoad;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.project.Safeguards;
import io.smelter.project.Secrets;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.run.dispatch.Dispatcher;
import io.smelter.run.report.LogScope;
import io.smelter.run.report.RunListener;
import io.smelter.warehouse.Backoff;
import io.smelter.warehouse.OutageWait;
import io.smelter.warehouse.Retry;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads one claimed unit, tries again after transient faults, and records its failure if it does not commit. */
public final class Execution {
    /** Holds what all the executions of a process share. */
    public record Factory(
            Warehouse warehouse,
            RunContexts contexts,
            Supplier<RunListener> listener,
            Duration outageWait,
            Clock clock) {
        Execution create(Dispatcher.Assignment assignment) {
            return new Execution(this, assignment);
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Execution.class);

    private final Warehouse warehouse;
    private final RunContexts contexts;
    private final Dispatcher.Assignment assignment;
    private final Claim claim;
    private final RunListener listener;
    private final Clock clock;
    private final CancellationToken cancellationToken = new CancellationToken();
    private final OutageWait outageWait;
    private volatile List<StepReport> reports = List.of();
    private @Nullable UnitLoad load;

    private Execution(Factory factory, Dispatcher.Assignment assignment) {
        this.warehouse = factory.warehouse();
        this.contexts = factory.contexts();
        this.assignment = assignment;
        this.claim = assignment.claim();
        this.listener = factory.listener().get();
        this.clock = factory.clock();
        this.outageWait = new OutageWait(factory.outageWait(), cancellationToken::isStopped);
    }

    void run() {
        LogScope.within(claim.runId(), tables(), this::attemptUntilRecorded);
    }

    private String tables() {
        return String.join(", ", claim.tables());
    }

    private void attemptUntilRecorded() {
        List<Message> retried = new ArrayList<>();
        Retry retry = new Retry(Execution::delayWithJitter, cancellationToken::isStopped);
        while (!cancellationToken.isAbandoned()) {
            try {
                attempt(retried);
                return;
            } catch (Failure failure) {
                Next next = afterFailure(failure, retry);
                if (next == Next.FAIL) {
                    fail(failure.error());
                    return;
                }
                discardLoad();
                LOG.warn("Run {}: {} is tried again: {}", claim.runId(), tables(), failure.error());
                retried.add(Message.of(
                        "Attempt {} met a transient fault and was repeated: {}",
                        retried.size() + 1,
                        failure.message()));
                if (next == Next.RETRY) {
                    retry.awaitNext();
                }
            } catch (RuntimeException | OutOfMemoryError | StackOverflowError | LinkageError e) {
                // Any error is recorded, because nothing else ends a step whose process is still alive.
                LOG.error("Run {}: {} met an internal error", claim.runId(), tables(), e);
                fail(ErrorCode.INTERNAL_ERROR.with("Smelter met an internal error, and rolled the load back: {}", e));
                return;
            } finally {
                discardLoad();
            }
        }
    }

    private void discardLoad() {
        Optional.ofNullable(load).ifPresent(UnitLoad::close);
        load = null;
    }

    /** What follows a failed attempt. */
    private enum Next {
        FAIL,
        /** Another attempt, which counts against the table's retries. */
        RETRY,
        /** Another attempt that does not count, because the warehouse was away and is back. */
        RESUME
    }

    /** Decides what follows a failed attempt. If the warehouse does not answer, it first waits for it. */
    private Next afterFailure(Failure failure, Retry retry) {
        boolean isScript = reports.stream().anyMatch(report -> report.table().has(WriteTrait.UNMANAGED));
        if (cancellationToken.isStopped() || !failure.isTransient() || isScript) {
            return Next.FAIL;
        }
        outageWait.restartClock();
        boolean wasAway = false;
        while (!cancellationToken.isStopped()) {
            try {
                warehouse.ping();
                if (wasAway) {
                    return Next.RESUME;
                }
                break;
            } catch (Failure away) {
                wasAway = true;
                if (!away.isTransient() || !outageWait.pause(away)) {
                    break;
                }
            }
        }
        return retry.isWithin(retries()) && !cancellationToken.isStopped() ? Next.RETRY : Next.FAIL;
    }

    private void attempt(List<Message> retried) {
        // A retry stops if the claim has ended, because the connection may have been lost after the commit.
        if (!retried.isEmpty()
                && !warehouse.read(session -> new StepRepository(session, clock.instant()).isHeld(claim))) {
            return;
        }

        LoadContext context = contexts.of(assignment.queued());
        Project project = context.project();
        reports = claim.tables().stream()
                .map(name -> new StepReport(project.find(name).orElseThrow(), clock))
                .toList();
        retried.forEach(reports.get(0)::warn);
        contexts.prepare(assignment.queued(), cancellationToken);
        load = new UnitLoad(context, claim, reports, cancellationToken::attach);
        load.run();
        reports.forEach(report -> reportEnd(report.table().name().key(), report.success()));
    }

    private void reportEnd(String table, StepRepository.Outcome outcome) {
        Duration took = Duration.between(outcome.startedAt(), outcome.finishedAt());
        LOG.info(
                "Run {}: {} {} in {} ms{}",
                claim.runId(),
                table,
                outcome.status(),
                took.toMillis(),
                outcome.error() == null ? ", " + outcome.rows().read() + " rows read" : ": " + outcome.error());
        listener.stepEnded(
                table,
                outcome.status(),
                Optional.of(took),
                outcome.rows(),
                assignment.queued().request().dryRun());
    }

    private int retries() {
        return reports.stream()
                .map(StepReport::table)
                .mapToInt(table -> table.safeguards().retries())
                .min()
                .orElse(Safeguards.DEFAULT_RETRIES);
    }

    /** Records the failure, however long the database takes to come back. A stopped unit is left to be reclaimed. */
    private void fail(CodedMessage error) {
        Retry retry = new Retry(Execution::delayWithJitter, cancellationToken::isAbandoned);
        while (!cancellationToken.isAbandoned()) {
            try {
                if (load == null) {
                    warehouse.write(session -> new StepRepository(session, clock.instant())
                            .endAndCommit(claim, outcomes(error), () -> {}));
                } else {
                    load.endRolledBack(() -> outcomes(error));
                }
                List<StepRepository.Outcome> outcomes = outcomes(error);
                IntStream.range(0, outcomes.size())
                        .forEach(i -> reportEnd(claim.tables().get(i), outcomes.get(i)));
                return;
            } catch (Failure e) {
                // Nothing is reported if the claim has ended: another worker took over, or the commit did go through.
                if (e.code() == ErrorCode.TAKEN_OVER) {
                    return;
                }
                LOG.warn("Run {}: the failure of {} cannot be recorded yet: {}", claim.runId(), tables(), e.error());
                retry.awaitNext();
            }
        }
    }

    private List<StepRepository.Outcome> outcomes(CodedMessage error) {
        // Secrets are hidden because an engine's error may quote the statement that failed.
        CancellationToken.Halt halt = cancellationToken
                .halted()
                .orElse(new CancellationToken.Halt(
                        Status.FAILED, error.map(message -> message.map(Secrets::hideInSql))));
        Instant now = clock.instant();
        return reports.isEmpty()
                ? Collections.nCopies(
                        claim.steps().size(),
                        new StepRepository.Outcome(
                                halt.status(), now, now, RowCounts.NONE, null, Notes.NONE, halt.error()))
                : StepReport.failure(
                        reports,
                        halt.status(),
                        halt.error(),
                        assignment.queued().request().dryRun());
    }

    /** Lengthens the usual delay by up to half at random, so that two parties to a deadlock do not meet again. */
    private static Duration delayWithJitter(int attempt) {
        long millis = Backoff.OF_A_LOAD.after(attempt).toMillis();
        return Duration.ofMillis(millis + ThreadLocalRandom.current().nextLong(millis / 2));
    }

    public boolean loads(Table table) {
        return claim.tables().contains(table.name().key());
    }

    public void cancelIfPartOf(StepRepository.OpenRun run) {
        if (run.id() == claim.runId()) {
            halt(Status.CANCELLED, ErrorCode.CANCELLED.with("{}", safe(run.cancellation())));
        }
    }

    /** Stops the load if a table is past its timeout, and sends any cancel to the database again. */
    public void watch() {
        for (StepReport report : reports) {
            Duration limit = report.table().safeguards().timeout();
            if (limit != null && report.busyFor().compareTo(limit) > 0) {
                halt(
                        Status.FAILED,
                        ErrorCode.TIMED_OUT.with("It was stopped at its timeout of {} s.", limit.toSeconds()));
            }
        }
        cancellationToken.cancelStatement();
    }

    private void halt(Status status, CodedMessage error) {
        boolean isScript = assignment.queued().units().stream()
                .anyMatch(unit -> unit.steps().equals(claim.steps()) && !unit.repeatable());
        cancellationToken.halt(
                status,
                isScript
                        ? error.map(message -> Message.of("{} The script may have done part of its work.", message))
                        : error);
    }

    /** Rolls back what is under way. Any thread may call this, and should again if the work goes on. */
    void stop() {
        cancellationToken.abandon();
    }
}
