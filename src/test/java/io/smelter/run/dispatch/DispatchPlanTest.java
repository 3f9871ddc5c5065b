package io.smelter.run.dispatch;

import static io.smelter.control.Status.CANCELLED;
import static io.smelter.control.Status.FAILED;
import static io.smelter.control.Status.QUEUED;
import static io.smelter.control.Status.RUNNING;
import static io.smelter.control.Status.SKIPPED;
import static io.smelter.control.Status.SUCCEEDED;
import static io.smelter.control.Status.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.Unit;
import io.smelter.control.queue.Heartbeats;
import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.StepRepository;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DispatchPlanTest {
    private static final Heartbeats.Worker ME = new Heartbeats.Worker("me", true, Set.of());

    /** A unit of one step, with that step's state. */
    private record Load(Unit unit, StepRepository.OpenStep step) {}

    private static Unit unit(int step, String table, Integer... after) {
        return new Unit(List.of(step), List.of(after), Set.of(table), Set.of(), Map.of(), true);
    }

    private static Load load(Unit unit, Status status) {
        return new Load(unit, new StepRepository.OpenStep(table(unit), status, 1, ME.id()));
    }

    private static Load orphan(Unit unit, int attempt) {
        return new Load(unit, new StepRepository.OpenStep(table(unit), RUNNING, attempt, "dead"));
    }

    private static String table(Unit unit) {
        return unit.writes().iterator().next();
    }

    private static DispatchPlan.Open run(long id, Load... loads) {
        return run(id, "routines", null, new RunEligibility.ThisProcess(), loads);
    }

    private static DispatchPlan.Open run(
            long id, String routines, @Nullable String cancellation, RunEligibility.Eligible eligible, Load... loads) {
        List<Unit> units = Stream.of(loads).map(Load::unit).toList();
        return new DispatchPlan.Open(
                new StepRepository.OpenRun(
                        id, null, cancellation, Stream.of(loads).map(Load::step).toList()),
                new QueuedRun(id, "api", false, RunRequest.EVERYTHING, units, "", routines, null, null, null),
                eligible);
    }

    private static DispatchPlan agenda(DispatchPlan.Open... runs) {
        return new DispatchPlan(List.of(runs), ME, List.of(ME));
    }

    private static List<String> ready(DispatchPlan.Open... runs) {
        return agenda(runs).ready().stream()
                .map(ready -> ready.open().run().id() + " " + table(ready.unit()))
                .toList();
    }

    private static List<String> moves(DispatchPlan.Open... runs) {
        return agenda(runs).moves().stream()
                .map(move -> table(move.unit()) + " " + move.to())
                .toList();
    }

    @Test
    void aUnitIsReadyOnceItsInputsHaveSucceededOrAreUnchanged() {
        assertThat(ready(run(
                        1,
                        load(unit(0, "a"), UNCHANGED),
                        load(unit(1, "b", 0), QUEUED),
                        load(unit(2, "c", 1), QUEUED),
                        load(unit(3, "d"), QUEUED))))
                .containsExactly("1 b", "1 d");
    }

    @Test
    void aFailureSkipsEverythingDownstream() {
        assertThat(moves(run(
                        1,
                        load(unit(0, "a"), FAILED),
                        load(unit(1, "b", 0), QUEUED),
                        load(unit(2, "c", 1), QUEUED),
                        load(unit(3, "d"), QUEUED))))
                .containsExactly("b skipped", "c skipped");
    }

    @Test
    void aLaterRunWaitsOnlyForTheTablesThatAnEarlierOneStillNeeds() {
        DispatchPlan.Open earlier = run(1, load(unit(0, "a"), RUNNING), load(unit(1, "b", 0), QUEUED));
        DispatchPlan.Open later =
                run(2, load(unit(0, "a"), QUEUED), load(unit(1, "b"), QUEUED), load(unit(2, "c"), QUEUED));

        assertThat(ready(earlier, later)).containsExactly("2 c");
    }

    @Test
    void aRunThatNoProcessCanWorkOnHoldsUpNoOther() {
        DispatchPlan.Open unattended =
                run(1, "other", null, new RunEligibility.NoProcess(), load(unit(0, "a"), QUEUED));

        assertThat(ready(unattended, run(2, load(unit(0, "a"), QUEUED)))).containsExactly("2 a");
    }

    @Test
    void aRunWithOtherRoutinesWaitsForTheEarlierRuns() {
        DispatchPlan.Open edited = run(2, "edited", null, new RunEligibility.ThisProcess(), load(unit(0, "b"), QUEUED));

        assertThat(ready(run(1, load(unit(0, "a"), QUEUED)), edited)).containsExactly("1 a");
    }

    @Test
    void aConnectionHasNoMoreReadersThanItsLimit() {
        Load[] readers = IntStream.range(0, 3)
                .mapToObj(i -> load(
                        new Unit(List.of(i), List.of(), Set.of("t" + i), Set.of(), Map.of("erp", 2), true),
                        i == 0 ? RUNNING : QUEUED))
                .toArray(Load[]::new);

        assertThat(ready(run(1, readers))).containsExactly("1 t1");
    }

    @Test
    void aDeadWorkersUnitIsRequeuedUnlessItIsAScriptOrKeepsDying() {
        Unit script = new Unit(List.of(1), List.of(), Set.of("script"), Set.of(), Map.of(), false);
        DispatchPlan.Open run = run(
                1, orphan(unit(0, "a"), 9), orphan(script, 1), orphan(unit(2, "b"), 10), load(unit(3, "c"), QUEUED));

        assertThat(moves(run)).containsExactly("a queued", "script failed", "b failed");
        assertThat(ready(run)).isEmpty();
    }

    @Test
    void aCancelEndsTheQueuedUnitsAndLeavesARunningOneToItsWorker() {
        assertThat(moves(run(
                        1,
                        "routines",
                        "Cancelled.",
                        new RunEligibility.ThisProcess(),
                        load(unit(0, "a"), RUNNING),
                        load(unit(1, "b"), QUEUED))))
                .containsExactly("b cancelled");
    }

    @Test
    void aRunIsFinishedWhenAllItsStepsHaveEnded() {
        DispatchPlan agenda = agenda(
                run(1, load(unit(0, "a"), SUCCEEDED), load(unit(1, "b"), UNCHANGED)),
                run(2, load(unit(0, "a"), FAILED), load(unit(1, "b"), SKIPPED)),
                run(3, load(unit(0, "a"), FAILED), load(unit(1, "b"), CANCELLED)),
                run(4, load(unit(0, "a"), FAILED), load(unit(1, "b"), RUNNING)));

        assertThat(agenda.finished())
                .extracting(DispatchPlan.Finished::status)
                .containsExactly(SUCCEEDED, FAILED, CANCELLED);
        assertThat(agenda.ready()).isEmpty();
    }
}
