package io.smelter.load;

import io.smelter.control.IncrementalState;
import io.smelter.control.RunRequest;
import io.smelter.control.TableState;
import io.smelter.project.Extract;
import io.smelter.project.Project;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Range;
import io.smelter.source.Range.Reconcile.Purpose;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Decides whether a load of a cursor table also compares the table with its source, and says why. */
record ReconcileSchedule(
        Table table,
        Project project,
        Extract.Reconcile settings,
        RunRequest request,
        Past past,
        ReadPlan.Moment moment) {
    private static final Duration DEFAULT_INTERVAL = Duration.ofDays(1);

    Optional<Range.Reconcile> due() {
        boolean mayDelete =
                table.write() instanceof Write.Merge && table.write().missing() == Write.Missing.DELETE;
        if (request.reconcile()) {
            return Optional.of(reconcile(mayDelete, "the run asks for it"));
        }
        if (moment.hasOtherParamsThan(past)) {
            // A param that has a new value at every load must not put off the deletes for good.
            return Optional.of(
                    mayDelete && settings.deletes() && hasIntervalPassed()
                            ? reconcile(true, "that is due")
                            : new Range.Reconcile(Purpose.NEW_PARAMS, ReadPlan.NEW_PARAMS, settings.from()));
        }
        // A watermark that was set before the first load says where to start.
        boolean isAutomatic = settings.automatic() && past.state().isPresent();
        return (isAutomatic ? reason() : Optional.<String>empty())
                .map(why -> reconcile(mayDelete && settings.deletes(), why))
                .or(this::rereadOfGaps);
    }

    private Range.Reconcile reconcile(boolean deletes, String why) {
        return new Range.Reconcile(
                deletes ? Purpose.MISSED_ROWS_AND_DELETES : Purpose.MISSED_ROWS, why, settings.from());
    }

    private Optional<String> reason() {
        IncrementalState last = past.incremental();
        if (isAtEveryLoad(table, settings)) {
            boolean isAsReconciled =
                    table.source() instanceof Source.File && last.files().equals(moment.files());
            return isAsReconciled ? Optional.empty() : Optional.of("its files are read whole");
        }
        if (hasIntervalPassed()) {
            return Optional.of("that is due");
        }
        return settings.every() == null ? changedInput(last.reconciledIn()) : Optional.empty();
    }

    private boolean hasIntervalPassed() {
        Duration interval = Objects.requireNonNullElse(settings.every(), DEFAULT_INTERVAL);
        // A nightly load that starts a little earlier than the last one must not put it off for another day.
        Instant due = Instant.ofEpochMilli(past.incremental().reconciledAt())
                .plus(interval)
                .minus(interval.dividedBy(20));
        return !moment.now().isBefore(due);
    }

    /** Files are read whole anyway, so comparing them costs little more. */
    static boolean isAtEveryLoad(Table table, Extract.Reconcile settings) {
        return settings.automatic()
                && settings.every() == null
                && table.source() instanceof Source.Files
                && !isFilteredUnseen(table.source());
    }

    /** An input whose old rows may have changed under cursor values that the model has passed. */
    private Optional<String> changedInput(long since) {
        if (table.extract() instanceof Extract.Cursor cursor && cursor.isLoadId()) {
            return Optional.empty();
        }
        return inputsThatGiveRows(project, table, past).stream()
                .flatMap(input -> past
                        .of(input)
                        .map(TableState::lineage)
                        .filter(lineage -> Math.max(lineage.createdIn(), lineage.backdatedIn()) > since)
                        .map(lineage -> input.name()
                                + (lineage.createdIn() > since ? " was replaced" : " has loaded older rows"))
                        .stream())
                .findFirst();
    }

    /** A model's inputs, but for the dimensions that it only looks up. */
    static List<Table> inputsThatGiveRows(Project project, Table table, Past past) {
        return past.inputs().keySet().stream()
                .filter(input -> table.source() instanceof Source.Model
                        && (table.lookups().stream().noneMatch(input::isLookedUpBy)
                                || project.analysis().readBy(table).contains(input)))
                .toList();
    }

    /** A source that cannot be asked to count is asked once more for the numbers that its last answer had gaps in. */
    private Optional<Range.Reconcile> rereadOfGaps() {
        return past.incremental().gaps().stream()
                .filter(gap -> isFilteredUnseen(table.source()))
                .findFirst()
                .map(ReconcileSchedule::reconcileFrom);
    }

    /** Whether the source is handed the watermark and can be asked nothing else: a procedure, or a URL that has one. */
    static boolean isFilteredUnseen(Source source) {
        return source instanceof Source.Url url
                ? url.url().text().toLowerCase(Locale.ROOT).contains("{" + Source.Database.WATERMARK)
                : source instanceof Source.Database database
                        && database.isQuery()
                        && !database.sql().text().isQuery();
    }

    /** The reconcile that loads the numbers which may have committed late into a gap. */
    static Range.Reconcile reconcileFrom(IncrementalState.Gap gap) {
        return new Range.Reconcile(
                Range.Reconcile.Purpose.LATE_NUMBERS,
                "a lower number may have committed late",
                gap.from() == null ? null : gap.from().toPlainString());
    }
}
