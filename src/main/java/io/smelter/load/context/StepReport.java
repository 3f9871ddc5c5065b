package io.smelter.load.context;

import io.smelter.control.Status;
import io.smelter.control.history.FailedCheck;
import io.smelter.control.history.LookupCounts;
import io.smelter.control.history.Notes;
import io.smelter.control.history.RejectReason;
import io.smelter.control.history.RowCounts;
import io.smelter.control.queue.StepRepository;
import io.smelter.control.state.Watermark;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Table;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Collects a step's counts, warnings and times. It outlives the transaction, so that a failed step can report them. */
public final class StepReport {
    private static final int MAX_MESSAGES = 1000;

    private final Table table;
    private final Clock clock;
    private final Set<Message> warnings = new LinkedHashSet<>();
    private final List<String> messages = new ArrayList<>();
    private final List<FailedCheck> failedChecks = new ArrayList<>();
    private List<RejectReason> rejects = List.of();
    private List<LookupCounts> lookups = List.of();
    private RowCounts rows = RowCounts.NONE;
    private Status success = Status.SUCCEEDED;
    private @Nullable String reads;
    private @Nullable String watermarkBefore;
    private @Nullable String watermarkAfter;
    private Instant startedAt;
    private @Nullable Instant finishedAt;
    private volatile @Nullable Instant busySince;
    private boolean threw;
    private boolean groupLoaded;

    public StepReport(Table table, Clock clock) {
        this.table = table;
        this.clock = clock;
        this.startedAt = clock.instant();
    }

    public Table table() {
        return table;
    }

    /**
     * Does and times some of the step's work. A failure counts against this step, and is placed at the table's
     * definition unless it has a place already.
     */
    public <T> T track(Supplier<T> work) {
        boolean done = false;
        busySince = clock.instant();
        try {
            T result = work.get();
            done = true;
            return result;
        } catch (Failure e) {
            throw PlacedFailure.at(table.place(), e);
        } finally {
            busySince = null;
            threw |= !done;
        }
    }

    /** Does the same as {@link #track} for work that has no result. */
    public void run(Runnable work) {
        track(() -> {
            work.run();
            return true;
        });
    }

    /** Gives how long the present work on this table has taken, for its timeout. Any thread may call this. */
    public Duration busyFor() {
        Instant since = busySince;
        return since == null ? Duration.ZERO : Duration.between(since, clock.instant());
    }

    public void start() {
        startedAt = clock.instant();
    }

    public void finish() {
        finishedAt = clock.instant();
    }

    public void markUnchanged() {
        success = Status.UNCHANGED;
    }

    public void groupLoaded() {
        groupLoaded = true;
    }

    public Instant startedAt() {
        return startedAt;
    }

    public RowCounts rows() {
        return rows;
    }

    public void count(RowCounts counts) {
        rows = counts;
    }

    public void reading(String explanation) {
        reads = explanation;
    }

    public void startsFrom(Optional<Watermark> watermark) {
        watermarkBefore = watermark.map(Watermark::value).orElse(null);
        watermarkAfter = watermarkBefore;
    }

    public void reaches(Optional<Watermark> watermark) {
        watermarkAfter = watermark.map(Watermark::value).orElse(null);
    }

    public void rejected(List<RejectReason> reasons) {
        rejects = reasons;
    }

    public void lookedUp(List<LookupCounts> counts) {
        lookups = counts;
    }

    public void warn(Message warning) {
        warnings.add(warning);
    }

    public void print(String message) {
        if (messages.size() < MAX_MESSAGES) {
            messages.add(message);
        } else {
            warn(Message.of("The script printed more than {} messages; the rest are not kept.", MAX_MESSAGES));
        }
    }

    public void failed(FailedCheck check) {
        failedChecks.add(check);
    }

    public StepRepository.Outcome success() {
        return outcome(success, watermarkAfter, null);
    }

    /**
     * Gives the outcomes of a failed unit's steps. The step that threw gets the error and the others are skipped, except
     * that the groups which a dry run had completed succeed, since they were never going to commit.
     */
    public static List<StepRepository.Outcome> failure(
            List<StepReport> unit, Status status, CodedMessage error, boolean dryRun) {
        StepReport failed =
                unit.stream().filter(report -> report.threw).findFirst().orElse(unit.get(0));
        CodedMessage skipped = ErrorCode.UPSTREAM_FAILED.with(
                dryRun
                        ? "A dry run ends at its first failure, which was in {}."
                        : "It shares a transaction with the failed {}.",
                failed.table.name());
        return unit.stream()
                .map(report -> report.equals(failed) || status == Status.CANCELLED
                        ? report.outcome(status, report.watermarkBefore, error)
                        : dryRun && report.groupLoaded
                                ? report.success()
                                : report.outcome(Status.SKIPPED, report.watermarkBefore, skipped))
                .toList();
    }

    private StepRepository.Outcome outcome(Status status, @Nullable String watermark, @Nullable CodedMessage error) {
        return new StepRepository.Outcome(
                status,
                startedAt,
                finishedAt != null ? finishedAt : clock.instant(),
                status == Status.SKIPPED ? RowCounts.NONE : rows,
                watermark,
                new Notes(
                        reads,
                        rejects,
                        lookups,
                        warnings.stream().map(Message::text).toList(),
                        warnings.stream().map(Message::withoutData).toList(),
                        List.copyOf(messages),
                        List.copyOf(failedChecks)),
                error);
    }
}
