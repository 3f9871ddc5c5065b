package io.smelter.load;

import io.smelter.control.Board;
import io.smelter.control.FailedCheck;
import io.smelter.control.Notes;
import io.smelter.control.RowCounts;
import io.smelter.control.Status;
import io.smelter.project.Table;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a step has found so far. It outlives the transaction, so that a failed step can still tell. */
public final class StepReport {
    private static final int MAX_MESSAGES = 1000;

    private final Table table;
    private final Clock clock;
    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<String> messages = new ArrayList<>();
    private final List<FailedCheck> failedChecks = new ArrayList<>();
    private RowCounts rows = RowCounts.NONE;
    private Instant startedAt;
    private @Nullable Instant finishedAt;

    public StepReport(Table table, Clock clock) {
        this.table = table;
        this.clock = clock;
        this.startedAt = clock.instant();
    }

    public Table table() {
        return table;
    }

    void start() {
        startedAt = clock.instant();
    }

    void finish() {
        finishedAt = clock.instant();
    }

    /** Whether its own part was done, even if its group then failed. */
    public boolean isFinished() {
        return finishedAt != null;
    }

    Instant startedAt() {
        return startedAt;
    }

    RowCounts rows() {
        return rows;
    }

    void count(RowCounts counts) {
        rows = counts;
    }

    public void warn(String sentence) {
        warnings.add(sentence);
    }

    void print(String message) {
        if (messages.size() < MAX_MESSAGES) {
            messages.add(message);
        } else {
            warn("The script printed more than " + MAX_MESSAGES + " messages; the rest are not kept.");
        }
    }

    void failed(FailedCheck check) {
        failedChecks.add(check);
    }

    public Board.Outcome outcome(Status status, @Nullable String error) {
        return new Board.Outcome(
                status,
                startedAt,
                finishedAt != null ? finishedAt : clock.instant(),
                status == Status.SKIPPED ? RowCounts.NONE : rows,
                new Notes(List.copyOf(warnings), List.copyOf(messages), List.copyOf(failedChecks)),
                error);
    }
}
