package io.smelter.load.plan;

import io.smelter.control.RunRequest;
import io.smelter.control.state.IncrementalState;
import io.smelter.control.state.TableState;
import io.smelter.load.context.PreviousLoad;
import io.smelter.project.Extract;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.source.Range;
import io.smelter.source.Range.Reconcile.Purpose;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Decides whether a load of a cursor table also compares the table with its source, and says why. */
public record ReconcileSchedule(
        Table table,
        Project project,
        Extract.Reconcile settings,
        RunRequest request,
        PreviousLoad previousLoad,
        ReadPlan.Snapshot snapshot) {
    private static final Duration DEFAULT_INTERVAL = Duration.ofDays(1);

    Optional<Range.Reconcile> due() {
        boolean mayDelete =
                table.has(WriteTrait.UPDATES_BY_KEY) && table.write().missing() == Write.Missing.DELETE;
        if (request.reconcile()) {
            return Optional.of(reconcile(mayDelete, "the run asks for it"));
        }
        if (snapshot.hasOtherParamsThan(previousLoad)) {
            // A param that has a new value at every load must not postpone the deletes forever.
            return Optional.of(
                    mayDelete && settings.deletes() && hasIntervalPassed()
                            ? reconcile(true, "that is due")
                            : new Range.Reconcile(Purpose.NEW_PARAMS, ReadPlan.NEW_PARAMS, settings.from()));
        }
        // A watermark that was set before the first load says where to start.
        boolean isAutomatic = settings.automatic() && previousLoad.state().isPresent();
        return (isAutomatic ? reason() : Optional.<String>empty())
                .map(why -> reconcile(mayDelete && settings.deletes(), why))
                .or(this::rereadOfGaps);
    }

    private Range.Reconcile reconcile(boolean deletes, String why) {
        return new Range.Reconcile(
                deletes ? Purpose.MISSED_ROWS_AND_DELETES : Purpose.MISSED_ROWS, why, settings.from());
    }

    private Optional<String> reason() {
        IncrementalState last = previousLoad.incremental();
        if (isAtEveryLoad(table, settings)) {
            boolean hasSameFiles =
                    table.has(SourceTrait.LISTS_FILES) && last.files().equals(snapshot.files());
            return hasSameFiles ? Optional.empty() : Optional.of("its files are read whole");
        }
        if (hasIntervalPassed()) {
            return Optional.of("that is due");
        }
        return settings.every() == null ? changedInput(last.reconciledIn()) : Optional.empty();
    }

    private boolean hasIntervalPassed() {
        Duration interval = Objects.requireNonNullElse(settings.every(), DEFAULT_INTERVAL);
        // A nightly load that starts a little earlier than the last one must not put it off for another day.
        Instant due = Instant.ofEpochMilli(previousLoad.incremental().reconciledAt())
                .plus(interval)
                .minus(interval.dividedBy(20));
        return !snapshot.now().isBefore(due);
    }

    /** Says whether the table reconciles at every load. Files are read whole anyway, so comparing them costs little. */
    public static boolean isAtEveryLoad(Table table, Extract.Reconcile settings) {
        return settings.automatic() && settings.every() == null && table.has(SourceTrait.READ_WHOLE);
    }

    /** Names an input whose rows may have changed behind the model's watermark since the given load. */
    private Optional<String> changedInput(long since) {
        if (table.extract() instanceof Extract.Cursor cursor && cursor.isLoadId()) {
            return Optional.empty();
        }
        return inputsThatGiveRows(project, table, previousLoad).stream()
                .flatMap(input -> previousLoad
                        .of(input)
                        .map(TableState::lineage)
                        .filter(lineage -> Math.max(lineage.createdIn(), lineage.backdatedIn()) > since)
                        .map(lineage -> input.name()
                                + (lineage.createdIn() > since ? " was replaced" : " has loaded older rows"))
                        .stream())
                .findFirst();
    }

    /** Gives a model's inputs, except the dimensions that it only looks up. */
    public static List<Table> inputsThatGiveRows(Project project, Table table, PreviousLoad previousLoad) {
        return previousLoad.inputs().keySet().stream()
                .filter(input -> table.has(SourceTrait.IN_WAREHOUSE)
                        && (table.lookups().stream().noneMatch(input::isLookedUpBy)
                                || project.analysis().readBy(table).contains(input)))
                .toList();
    }

    /** Reads again from the first gap of the last load, for a source that cannot count the rows in a range. */
    private Optional<Range.Reconcile> rereadOfGaps() {
        return previousLoad.incremental().gaps().stream()
                .filter(gap -> table.has(SourceTrait.OPAQUE_FILTER))
                .findFirst()
                .map(ReconcileSchedule::reconcileFrom);
    }

    /** Gives the reconcile that loads the numbers which may have committed late into a gap. */
    public static Range.Reconcile reconcileFrom(IncrementalState.Gap gap) {
        return new Range.Reconcile(
                Range.Reconcile.Purpose.LATE_NUMBERS,
                "a lower number may have committed late",
                gap.from() == null ? null : gap.from().toPlainString());
    }
}
